package app

import "github.com/mosaicstack/mosaic/frontends/cli"

func harnessCommands() []cli.Command { return nil }
