package cases

import "github.com/mosaicstack/mosaic/frontends/mosaictest"

func harnessCases() []mosaictest.Case { return nil }
