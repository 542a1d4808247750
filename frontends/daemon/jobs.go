package daemon

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/adapter/jobs"
	"github.com/mosaicstack/mosaic/capability/agentlog"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
)

// runJobs keeps the timed jobs going for the daemon's life.
func (d *Daemon) runJobs() {
	self := broker.New(broker.Config{Socket: d.State.OperatorSocket(), Catalog: d.catalog})
	defer self.Close()
	queue := jobs.SQLite(d.State.path("jobs.db"))
	if d.db.Shared() {
		queue = jobs.Postgres(d.db.Pool())
	}
	jobs.Run(d.life, queue, d.log, upkeepJob(coord.Upkeep{Store: d.db.Brain(), Post: self}), jobs.Job{
		Kind: "log.age", Next: jobs.Every(time.Hour), Run: func(ctx context.Context) error {
			_, err := agentlog.Age(ctx, d.db.Logs(), agentlog.RunInput{Hot: agentlog.HotFor, Warm: agentlog.WarmFor})
			return err
		},
	})
}

func upkeepJob(u coord.Upkeep) jobs.Job {
	return jobs.Job{
		Kind: "coord.upkeep", Run: u.Run,
		Next:    func(ctx context.Context, _ time.Time) (time.Time, error) { return u.Next(ctx) },
		Changed: func() <-chan struct{} { return u.Store.Watch(brain.TaskDue) },
	}
}
