package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// defaultTimeout bounds a runtime whose task sets no timeout.
const defaultTimeout = time.Hour

// attempt is one try at a task. It has three clones: the agent's, a clean one that gets only
// the agent's commits, and the gates'. The agent and the gates can only read the clean one.
type attempt struct {
	*Worker
	task                brain.Task
	agent, clean, gates box
	// start is the commit that the work starts from.
	start   string
	outcome coord.Outcome
}

// setback is why an attempt has failed. Any other error is the worker's own trouble.
type setback struct {
	reason string
	// output and code are those of a script that failed.
	output string
	code   int
}

func (s *setback) Error() string { return s.reason }

func (w *Worker) attempt(ctx context.Context, claim coord.Claim, dir string) error {
	w.say("%s: attempt %d", claim.ID, claim.Attempt)
	a := &attempt{Worker: w}
	a.outcome.ID, a.outcome.Lease = claim.ID, claim.Lease
	leased, lose := context.WithCancelCause(ctx)
	beating := make(chan struct{})
	go func() { defer close(beating); lose(a.beat(leased)) }()
	err := a.work(leased, dir)
	if cause := context.Cause(leased); cause != nil && err != nil {
		err = cause
	}
	lose(nil)
	<-beating
	return errors.Join(a.finish(ctx, err), empty(dir))
}

// beat keeps the lease, and returns why it cannot.
func (a *attempt) beat(ctx context.Context) error {
	for tick := time.Tick(cmp.Or(a.Claim.Term, coord.DefaultLease) / 4); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
			if _, err := persist(ctx, a.Worker, coord.TaskHeartbeat, a.outcome.LeaseInput); err != nil {
				return err
			}
		}
	}
}

// lost reports whether err says that the task is no longer this worker's.
func lost(err error) bool {
	return envelope.CodeOf(err) == coord.CodeLeaseLost || envelope.CodeOf(err) == "task.not_found"
}

// finish tells mosaicd how the work ended. Its error ends the worker.
func (a *attempt) finish(ctx context.Context, trouble error) (err error) {
	if ctx.Err() != nil { // a last word, if mosaicd is there to hear it
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
	}
	var task brain.Summary
	switch failure, failed := errors.AsType[*setback](trouble); {
	case trouble == nil:
		task, err = persist(ctx, a.Worker, coord.TaskComplete, a.outcome)
	case lost(trouble):
		err = trouble
	case failed:
		a.outcome.Output = cmp.Or(capability.Private(failure.output), a.outcome.Output)
		task, err = persist(ctx, a.Worker, coord.TaskFail, coord.FailInput{Outcome: a.outcome, Reason: fmt.Sprintf("%.400s", failure.reason)})
	default:
		_, _ = persist(ctx, a.Worker, coord.TaskFail, coord.FailInput{Outcome: a.outcome, Reason: "its worker stopped", Release: true}) // or else the lease runs out
		return trouble
	}
	if lost(err) {
		a.say("%s: the lease is lost, so the work is dropped", a.outcome.ID)
		return nil
	} else if err == nil {
		a.say("%s: %s %+q", task.ID, task.State, cmp.Or(task.Reason, a.outcome.Branch))
	}
	return err
}

func (a *attempt) report(ctx context.Context, in coord.ReportInput) error {
	in.LeaseInput = a.outcome.LeaseInput
	_, err := persist(ctx, a.Worker, coord.TaskReport, in)
	return err
}

func (a *attempt) work(ctx context.Context, dir string) error {
	detail, err := persist(ctx, a.Worker, brain.TaskView, a.outcome.IDInput)
	if err != nil {
		return err
	}
	boundary, err := persist(ctx, a.Worker, seat.View, identity.SeatInput{Seat: a.Claim.Seat})
	if a.task = detail.Task; err == nil {
		err = a.makeBoxes(boundary, dir)
	}
	for _, step := range []func(context.Context) error{a.prepare, a.run, a.collect, a.judge} {
		if err == nil {
			err = step(ctx)
		}
	}
	return err
}

// run runs the task's runtime on a clone of the clean checkout.
func (a *attempt) run(ctx context.Context) error {
	if err := a.report(ctx, coord.ReportInput{Step: coord.Started}); err != nil || a.task.Runtime == "" {
		return err
	}
	in := a.agent
	command, remove, err := a.runtime(ctx, &in)
	defer remove()
	if err != nil {
		return err
	}
	return a.inTime(ctx, func(ctx context.Context) (macp.Execution, error) {
		return in.capture(ctx, append([]string{"sh", "-ec", cloneScript, "sh", a.clean.dir, a.branch(), a.forgeURL()}, command...), brief(a.task))
	})
}

// inTime gives a runtime the task's time, and keeps how it ended.
func (a *attempt) inTime(ctx context.Context, runtime func(context.Context) (macp.Execution, error)) error {
	timeout := cmp.Or(time.Duration(a.task.TimeoutSeconds)*time.Second, defaultTimeout)
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	run, err := runtime(bounded)
	a.outcome.ExitCode, a.outcome.Output = run.ExitCode, capability.Private(run.Output)
	switch {
	case err != nil || run.ExitCode == 0:
		return err
	case bounded.Err() != nil:
		return &setback{reason: fmt.Sprintf("the runtime was still running after %s", timeout)}
	}
	return &setback{reason: fmt.Sprintf("the runtime exited with %d", run.ExitCode)}
}
