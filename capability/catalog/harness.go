package catalog

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/skill"
)

func harnessDomains() []capability.Domain { return []capability.Domain{harness.Domain, skill.Domain} }
