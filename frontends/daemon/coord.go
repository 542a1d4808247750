package daemon

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/adapter/jobs"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
)

// coordPorts also starts the timed jobs.
func (d *Daemon) coordPorts() capability.Ports {
	records := d.db.Brain()
	d.background.Go(func() {
		self := broker.New(broker.Config{Socket: d.State.OperatorSocket(), Catalog: d.catalog})
		defer self.Close()
		jobs.Run(d.life, jobs.SQLite(d.State.path("jobs.db")), d.log, upkeepJob(coord.Upkeep{Store: records, Post: self}))
	})
	site := func() (string, error) {
		topology, err := d.shared.Resolver.Topology()
		return topology.Site, err
	}
	return capability.Ports{capability.Provide(func(_ context.Context, call *capability.Invocation) (brain.Desk, error) {
		return brain.Desk{Store: records, Actor: call.Actor, Policy: d.policies.Current(), OwnSite: site}, nil
	})}
}

func upkeepJob(u coord.Upkeep) jobs.Job {
	return jobs.Job{
		Kind: "coord.upkeep", Run: u.Run,
		Next:    func(ctx context.Context, _ time.Time) (time.Time, error) { return u.Next(ctx) },
		Changed: func() <-chan struct{} { return u.Store.Watch(brain.TaskDue) },
	}
}
