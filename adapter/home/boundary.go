package home

import (
	"context"
	"path/filepath"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// checkBoundary says who the broker takes the caller for, and whether a seat could
// simply be an operator instead. It tries only that same broker's other socket.
func (h Home) checkBoundary(ctx context.Context, c *checks, topology registry.Topology) {
	me, err := identity.Whoami.Call(ctx, h.Invoker, capability.None{})
	if !c.passed("identity", err) {
		return
	}
	seats := filepath.Dir(filepath.Dir(topology.Broker.Socket))
	if me.Data.Kind == policy.Seat && filepath.Base(seats) == "seats" {
		socket := filepath.Join(filepath.Dir(seats), "operator", "broker.sock")
		if _, err := identity.Whoami.Call(ctx, h.Broker(socket), capability.None{}); err == nil {
			c.add(setup.Warning, "identity", "you are %s, but can also reach the operator's socket, so policy does not confine you; "+
				"start the agent with `mosaic seat run`, or as a system user that is no operator", me.Data)
			return
		}
	}
	c.add(setup.OK, "identity", "the broker knows you as %s", me.Data)
}
