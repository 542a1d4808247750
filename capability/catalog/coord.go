package catalog

import "github.com/mosaicstack/mosaic/capability"

func coordDomains() []capability.Domain { return nil }
