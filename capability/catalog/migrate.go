package catalog

import "github.com/mosaicstack/mosaic/capability"

func migrateDomains() []capability.Domain { return nil }
