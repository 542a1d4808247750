package home

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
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
		socket := registry.OperatorSocket(filepath.Dir(seats))
		if _, err := identity.Whoami.Call(ctx, h.Broker(socket), capability.None{}); err == nil {
			c.add(setup.Warning, "identity", "you are %s, but can also reach the operator's socket, so policy does not confine you; "+
				"start the agent with `mosaic seat run`, or as a system user that is no operator", me.Data)
			return
		}
	}
	c.add(setup.OK, "identity", "the broker knows you as %s", me.Data)
}

// checkInstancesThroughBroker makes one read on each instance, and so tries the broker's
// secret and its way to the provider. A caller that may not read learns nothing.
func (h Home) checkInstancesThroughBroker(ctx context.Context, c *checks, instances []registry.Instance) {
	for _, instance := range instances {
		bounded, cancel := context.WithTimeout(ctx, probeTimeout)
		res, err := git.RepoList.Call(bounded, h.Invoker, git.RepoListInput{Instance: instance.Name, Page: capability.Page{Limit: 1}})
		cancel()
		switch name := "instance " + instance.Name; {
		case res.Status == envelope.Denied || res.Has("broker.unreachable"):
		case err == nil || res.Has("provider.forbidden"): // a narrow token has been accepted too
			c.add(setup.OK, name, "the broker reaches it with its secret")
		default:
			c.add(setup.Problem, name, "%s", strings.TrimSuffix(res.Diagnostics[0].Message, ", or run `mosaic doctor`"))
		}
	}
}
