package catalog

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/capability/persona"
)

func migrateDomains() []capability.Domain {
	return []capability.Domain{install.Domain, integrity.Domain, migrate.Domain, persona.Domain}
}
