package cases

import "github.com/mosaicstack/mosaic/frontends/mosaictest"

func migrateCases() []mosaictest.Case { return nil }
