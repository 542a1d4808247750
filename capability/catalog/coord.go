package catalog

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
)

func coordDomains() []capability.Domain { return []capability.Domain{brain.Domain, coord.Domain} }
