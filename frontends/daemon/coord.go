package daemon

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
)

func (d *Daemon) coordPorts() capability.Ports {
	records := d.db.Brain()
	site := func() (string, error) {
		topology, err := d.shared.Resolver.Topology()
		return topology.Site, err
	}
	return capability.Ports{capability.Provide(func(ctx context.Context, call *capability.Invocation) (brain.Desk, error) {
		return brain.Desk{Store: records, Actor: call.Actor, Policy: d.policies.Current(), OwnSite: site, ByAgent: ctx.Value(byAgentKey{}) != nil}, nil
	})}
}
