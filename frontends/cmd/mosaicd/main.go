// Command mosaicd is the broker.
package main

import (
	"os"

	"github.com/mosaicstack/mosaic/frontends/daemon"
)

func main() { os.Exit(daemon.Main(daemon.Config{})) }
