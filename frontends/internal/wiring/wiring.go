// Package wiring chooses the adapters behind the ports that local mode and mosaicd share.
package wiring

import (
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Shared is what a process has one of.
type Shared struct {
	Resolver *registry.Resolver
	HTTP     *httpx.Client
}

// Ports returns the providers that work in either mode. They open nothing until a call
// needs them.
func (s Shared) Ports() capability.Ports {
	return slices.Concat(
		s.forgePorts(),
		s.commsPorts(),
	)
}
