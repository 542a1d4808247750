package worker

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
)

// errCompleted ends the wait of a worker whose mission needs it no more.
var errCompleted = errors.New("the mission has completed")

// wait reports whether a task has become ready. Otherwise the worker is to end, with an error
// if its mission has stalled or was cancelled.
func (w *Worker) wait(ctx context.Context) (ready bool, err error) {
	var watcher sync.WaitGroup
	defer watcher.Wait()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	if w.Claim.Mission != "" {
		watcher.Go(func() { end(w.missionsEnd(ctx)) })
	}
	in := coord.ReadyInput{QueueInput: w.Claim.QueueInput, Patience: cmp.Or(w.Idle, time.Hour), Page: capability.Page{Limit: 1}}
	for {
		tasks, err := persist(ctx, w, coord.TaskReady, in)
		switch cause := context.Cause(ctx); {
		case errors.Is(cause, errCompleted):
			w.say("%v", cause)
			return false, nil
		case cause != nil:
			return false, cause
		case err != nil || len(tasks.Items) > 0 || w.Idle > 0:
			return len(tasks.Items) > 0, err
		}
	}
}

// missionsEnd returns once no task of the worker's mission can become ready by itself.
func (w *Worker) missionsEnd(ctx context.Context) error {
	for patience := time.Second; ; patience = time.Hour {
		board, err := persist(ctx, w, coord.MissionView, w.mission(patience))
		if board.Status != brain.Active && board.Status != brain.Paused {
			return cmp.Or(err, errCompleted)
		}
		if patience < time.Hour && board.Progress.Running == 0 {
			w.say("no task is ready for this worker; `mosaic coord mission view %s` says what each waits for", board.ID)
		}
	}
}

func (w *Worker) mission(patience time.Duration) coord.ViewInput {
	return coord.ViewInput{IDInput: brain.IDInput{ID: w.Claim.Mission}, Patience: patience}
}
