package mosaictest

import (
	"os"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/comms/commstest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// WithPeers carries messages in memory, to the given addresses, whatever the topology says.
func WithPeers(peers ...comms.Address) Option {
	return func(c *config) { c.ports = append(c.ports, commstest.NewFake(peers...).Provider()) }
}

// Route names the harness's site, and sets its routes for messages.
func (h *Harness) Route(site string, routes map[string]registry.CommsRoute) {
	h.t.Helper()
	topology, err := registry.NewResolver(h.Host).Topology()
	h.must(err)
	topology.Site, topology.Comms = site, routes
	data, err := json.Marshal(topology)
	h.must(err)
	// A daemon may be reading the file.
	path := h.Host.UserTopologyPath()
	h.WriteFile(path+".new", string(data))
	h.must(os.Rename(path+".new", path))
}

// Fleet returns the seats that commstest.Run asks for: its reader at one harness, and the
// senders at another, which may be the same.
func Fleet(senders, reader *Harness) commstest.Fleet {
	fleet := commstest.Fleet{Trust: comms.Asserted, Seat: func(name string) capability.Invoker {
		if name == commstest.Reader {
			return reader.Seat(name, policy.Implementer)
		}
		return senders.Seat(name, policy.Implementer)
	}}
	switch {
	case senders != reader:
		fleet.SenderSite, fleet.ReaderSite = senders.site(), reader.site()
	case reader.Daemon != nil:
		fleet.Trust = comms.Verified
	}
	return fleet
}

func (h *Harness) site() string {
	topology, err := registry.NewResolver(h.Host).Topology()
	h.must(err)
	return topology.Site
}
