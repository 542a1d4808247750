package catalog

import "github.com/mosaicstack/mosaic/capability"

func harnessDomains() []capability.Domain { return nil }
