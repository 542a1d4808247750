package catalog

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/prd"
	"github.com/mosaicstack/mosaic/capability/rails"
)

func prdDomains() []capability.Domain { return []capability.Domain{prd.Domain, rails.Domain} }
