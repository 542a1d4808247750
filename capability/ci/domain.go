// Package ci defines the capabilities for commit statuses and CI runs.
package ci

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{},
	Capabilities: []capability.Entry{},
}
