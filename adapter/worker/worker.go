// Package worker does missions' tasks. It claims one, runs it in a seat on a private clone,
// has its gates judge a clean checkout in other sandboxes, and reports. On the host it runs
// nothing of the task's: it only moves commits between the operator's repository and its own.
package worker

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// Worker does one task at a time.
type Worker struct {
	// Invoker makes an operator's calls to mosaicd.
	Invoker capability.Invoker
	Sandbox sandbox.Sandbox
	// Claim says which tasks to take, for which seat and for how long.
	Claim coord.ClaimInput
	// Options adds to each sandbox. Its Workspace is ignored.
	Options seat.Options
	// HarnessArgs go to the harness of each task whose runtime is one.
	HarnessArgs []string
	// Repo is the local repository for the tasks that name none on a forge. If it is empty,
	// they start from nothing, and their work is kept in one that the worker makes.
	Repo string
	// Dir is where the clones are made.
	Dir string
	// Idle, if set, ends Run once no task has been ready for that long; Once, after one task.
	Idle time.Duration
	Once bool
	Log  io.Writer
}

func (w *Worker) say(format string, args ...any) {
	_, _ = fmt.Fprintf(w.Log, "%s %s\n", time.Now().Format(time.TimeOnly), fmt.Sprintf(format, args...))
}

// Run works until ctx or its mission ends, and then gives back the task that it has. It outlasts restarts of mosaicd.
func (w *Worker) Run(ctx context.Context) error {
	w.Claim.Runnable = true
	dir, release, err := takeFolder(w.Dir, w.Claim.Seat)
	if err != nil {
		return err
	}
	defer release()
	if err := w.check(ctx, dir); err != nil {
		return err
	}
	w.say("working in the seat %s", w.Claim.Seat)
	for {
		claim, err := w.next(ctx)
		if err == nil && claim.ID != "" {
			err = w.attempt(ctx, claim, dir)
		}
		if ctx.Err() != nil {
			return nil // being told to stop is no failure
		} else if err != nil || claim.ID == "" || w.Once {
			return err
		}
	}
}

// check finds out, before any task is claimed, whether this worker could do one.
func (w *Worker) check(ctx context.Context, dir string) error {
	boundary, err := seat.View.Call(ctx, w.Invoker, identity.SeatInput{Seat: w.Claim.Seat})
	if err != nil {
		return err
	}
	if w.Claim.Mission != "" {
		if _, err := coord.MissionView.Call(ctx, w.Invoker, w.mission(0)); err != nil {
			return err
		}
	}
	if _, err := (box{Worker: w, boundary: boundary.Data, dir: dir}).script(ctx, "find git", "git --version", nil, nil); err != nil {
		return envelope.Classify(err, envelope.Unavailable)
	}
	return w.openRepo(ctx)
}

// next returns no claim if the worker has been idle for long enough, or its mission has completed.
func (w *Worker) next(ctx context.Context) (coord.Claim, error) {
	for {
		claim, err := persist(ctx, w, coord.TaskClaim, w.Claim)
		if envelope.CodeOf(err) != coord.CodeNoneReady {
			return claim, err
		}
		if ready, err := w.wait(ctx); !ready {
			return coord.Claim{}, err
		}
	}
}

// persist makes a call until mosaicd answers it. A write keeps its key, and so happens once.
func persist[In, Out any](ctx context.Context, w *Worker, c capability.Capability[In, Out], in In) (Out, error) {
	var options []capability.CallOption
	if c.Mutates() {
		options = append(options, capability.WithKey("worker-"+envelope.NewID()))
	}
	const firstPause = 50 * time.Millisecond
	for pause := firstPause; ; pause = min(2*pause, time.Second) {
		res, err := c.Call(ctx, w.Invoker, in, options...)
		if res.Status != envelope.Unavailable && res.Status != envelope.Uncertain || ctx.Err() != nil {
			return res.Data, err
		}
		if pause == firstPause {
			w.say("trying %s again until it is answered: %v", c.ID, err)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return res.Data, err
		}
	}
}
