package app

import "github.com/mosaicstack/mosaic/frontends/cli"

func coordCommands() []cli.Command { return nil }
