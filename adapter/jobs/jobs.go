// Package jobs runs mosaicd's timed and background work on River.
//
// A job says when it is next due, from its own tables or from the clock, and is put in
// River's queue when that time comes. So no job has to be inserted together with a commit,
// and a crash loses none. River runs only while there is work: an idle daemon neither polls
// nor writes.
package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

// Job is work that may be run at any time, by any replica, and more than once.
type Job struct {
	// Kind names it.
	Kind string
	// Next returns when it is due, or the zero time for never. last is the time for which
	// this process last queued it, or else its start. See [Every] and [At].
	Next func(ctx context.Context, last time.Time) (time.Time, error)
	// Changed, if set, returns a channel that is closed when Next may have another answer.
	Changed func() <-chan struct{}
	// Run does all that is due. While Next goes on giving the same time, it is run again.
	Run func(ctx context.Context) error
}

// Every is the Next of a periodic job. Replicas agree on its times.
func Every(period time.Duration) func(context.Context, time.Time) (time.Time, error) {
	return func(_ context.Context, last time.Time) (time.Time, error) {
		if time.Since(last) > 2*period { // missed times are not made up for
			return time.Now().Truncate(period), nil
		}
		return last.Truncate(period).Add(period), nil
	}
}

const (
	// again is the pause before a job that is still due is queued once more.
	again = 3 * time.Second
	// calm keeps a stream of changes from becoming a stream of queries.
	calm = 50 * time.Millisecond
)

// Run keeps the jobs going until ctx ends.
func Run(ctx context.Context, open Open, log *slog.Logger, jobs ...Job) {
	q := &queue{open: open, log: log, jobs: jobs}
	var alarms sync.WaitGroup
	for _, job := range jobs {
		alarms.Go(func() { q.watch(ctx, job) })
	}
	alarms.Wait()
	q.stop()
}

// watch queues a job each time it is due.
func (q *queue) watch(ctx context.Context, job Job) {
	last := time.Now()
	for ctx.Err() == nil {
		var changed <-chan struct{}
		if job.Changed != nil {
			changed = job.Changed()
		}
		due, err := job.Next(ctx, last)
		wait := time.Until(due)
		switch {
		case err != nil:
			wait = again
		case due.IsZero():
			wait = 24 * time.Hour
		case wait <= 0:
			if wait, err = again, q.insert(ctx, request{job.Kind, due.UnixMicro()}); err == nil && !due.Equal(last) {
				last, wait = due, calm
			}
		}
		if err != nil && ctx.Err() == nil {
			q.log.Error("a job cannot be queued", "kind", job.Kind, "error", err)
		}
		if sleep(ctx, wait, changed) {
			sleep(ctx, calm, nil)
		}
	}
}

// sleep reports whether it was woken.
func sleep(ctx context.Context, length time.Duration, wake <-chan struct{}) bool {
	select {
	case <-wake:
		return true
	case <-time.After(length):
	case <-ctx.Done():
	}
	return false
}
