// Command mosaicd is the broker.
package main

import (
	"os"

	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaicd"
)

func main() { os.Exit(daemon.Main(mosaicd.Config())) }
