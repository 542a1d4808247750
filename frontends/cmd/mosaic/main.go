// Command mosaic is the command line for agents and operators.
package main

import (
	"os"

	"github.com/mosaicstack/mosaic/frontends/app"
)

func main() { os.Exit(app.Main()) }
