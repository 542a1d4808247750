// Package comms defines messages between agents, whatever carries them.
package comms

import "github.com/mosaicstack/mosaic/capability"

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{},
	Capabilities: []capability.Entry{},
}
