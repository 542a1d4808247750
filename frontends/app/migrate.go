package app

import "github.com/mosaicstack/mosaic/frontends/cli"

func migrateCommands() []cli.Command { return nil }
