package cases

import "github.com/mosaicstack/mosaic/frontends/mosaictest"

func commsCases() []mosaictest.Case { return nil }
