package cases

import "github.com/mosaicstack/mosaic/frontends/mosaictest"

func coordCases() []mosaictest.Case { return nil }
