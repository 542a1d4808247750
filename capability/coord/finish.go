package coord

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/redact"
)

const (
	defaultRetryDelay = 5 * time.Second
	longestRetryDelay = time.Hour
)

// Outcome is what an attempt made. Gate results are no part of it: see TaskReport.
type Outcome struct {
	LeaseInput
	Commit       string             `json:"commit" role:"argument" help:"The commit that holds the work"`
	Branch       string             `json:"branch" role:"argument" help:"The branch that holds the commit"`
	ExitCode     int                `json:"exit_code" role:"argument" help:"The runtime's exit code"`
	Output       capability.Private `json:"output" role:"input" validate:"max=65536" help:"The end of what the runtime printed"`
	FilesChanged []string           `json:"files_changed" role:"input" help:"The paths that the work changed, as a JSON list"`
	FilesOmitted int                `json:"files_omitted" role:"argument" validate:"min=0" help:"How many more paths it changed than that list holds"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *Outcome) Canonicalize() error {
	return envelope.Join(git.CanonicalSHA("commit", &in.Commit), git.CheckRef("branch", in.Branch))
}

// end stores the outcome, and lets conclude move the task. If it is repeated it changes nothing.
func (in Outcome) end(s brain.Session, status macp.Status, conclude func(t *brain.Task) error) (brain.Summary, error) {
	t, err := s.Task(in.ID)
	if err != nil || t.LastLease == in.Lease && t.Result != nil && t.Result.Status == status {
		return t.Summary(), err
	}
	if err := in.fence(s, t); err != nil {
		return brain.Summary{}, err
	}
	t.Result = &macp.TaskResult{
		TaskID: t.ID, Status: status, CompletedAt: s.Now, ExitCode: in.ExitCode, GateResults: t.Lease.GateResults,
		FilesChanged: in.FilesChanged, FilesOmitted: in.FilesOmitted, Commit: in.Commit, Branch: in.Branch, Output: redact.Patterns(string(in.Output)),
	}
	t.Lease, t.LastLease, t.DueAt = nil, in.Lease, time.Time{}
	err = conclude(&t)
	return t.Summary(), err
}

// TaskComplete completes a task.
var TaskComplete = capability.Define(granted(capability.Spec{
	ID: "coord.task.complete", Summary: "Complete a task that you hold",
	Description: "If the task has gates, a worker must have reported under this lease that each passed on this very commit.",
	Examples:    []string{"mosaic coord task complete 1a2b3c4d5e6f708192a3b4c5.notes --lease 6f708192a3b4c51a2b3c4d5e"},
}), func(ctx context.Context, d brain.Desk, in Outcome) (brain.Summary, error) {
	return brain.Write(ctx, d, in.Complete)
})

// Complete is the transaction of TaskComplete.
func (in Outcome) Complete(s brain.Session) (brain.Summary, error) {
	return in.end(s, macp.Completed, func(t *brain.Task) error {
		results := t.Result.GateResults
		passed := slices.IndexFunc(results, func(r macp.GateResult) bool { return !r.Passed || r.Commit != in.Commit })
		if passed < 0 {
			passed = len(results)
		}
		if passed < len(t.QualityGates) {
			return envelope.Denied.New("task.gated", "no worker has reported that gate %d passed on this commit; run `mosaic coord task fail` to give the task back", passed+1)
		}
		t.Reason = ""
		return s.Announce(t, macp.Completed, macp.TaskCompleted, fmt.Sprintf("completed in attempt %d", t.Failures+1))
	})
}

// FailInput is an attempt that went wrong.
type FailInput struct {
	Outcome
	Reason  string `json:"reason" role:"argument" validate:"required,max=500" help:"What went wrong, in one line"`
	Final   bool   `json:"final" role:"argument" help:"Fail the task for good, with no retry and no escalation"`
	Release bool   `json:"release" role:"argument" help:"Give the task back, as no fault of its own: the attempt does not count"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *FailInput) Canonicalize() error {
	if in.Reason = redact.Patterns(strings.Join(strings.Fields(in.Reason), " ")); in.Final && in.Release {
		return capability.Field{Name: "release"}.Invalid("does not go with --final; give one of them")
	}
	return nil
}

// TaskFail ends an attempt that went wrong.
var TaskFail = capability.Define(granted(capability.Spec{
	ID: "coord.task.fail", Summary: "End your attempt at a task as failed",
	Description: "The task is tried again after a pause. After its last attempt it is escalated, by a message to whoever dispatched it.",
	Examples:    []string{"mosaic coord task fail 1a2b3c4d5e6f708192a3b4c5.notes --lease 6f708192a3b4c51a2b3c4d5e --reason 'The changelog is missing'"},
}), func(ctx context.Context, d brain.Desk, in FailInput) (brain.Summary, error) {
	return brain.Write(ctx, d, func(s brain.Session) (brain.Summary, error) {
		if in.Release {
			return in.release(s)
		}
		return in.end(s, macp.Failed, func(t *brain.Task) error { return in.conclude(s, t) })
	})
})

// release keeps the result of the attempt before, which the next one is to learn from.
func (in FailInput) release(s brain.Session) (brain.Summary, error) {
	t, err := in.held(s)
	if err == nil {
		err = requeue(s, &t, in.Reason)
	}
	return t.Summary(), err
}

func (in FailInput) conclude(s brain.Session, t *brain.Task) error {
	if t.Reason, t.Failures = in.Reason, t.Failures+1; in.Final {
		return s.Announce(t, macp.Failed, macp.TaskFailed, in.Reason)
	}
	failed := *t
	failed.Status = macp.Failed
	if err := s.Tell(failed, macp.TaskFailed, fmt.Sprintf("attempt %d: %s", t.Failures, in.Reason)); err != nil {
		return err
	}
	if t.Failures >= cmp.Or(t.MaxAttempts, brain.DefaultAttempts) {
		return escalate(s, t, fmt.Sprintf("attempt %d was its last", t.Failures))
	}
	delay := backOff(t.RetryDelaySeconds, t.Failures)
	t.DueAt = s.Now.Add(delay)
	return s.Announce(t, macp.Pending, macp.TaskRetryScheduled, fmt.Sprintf("attempt %d follows in %s", t.Failures+1, delay))
}

// backOff returns the pause after so many failed attempts.
func backOff(firstSeconds, failures int) time.Duration {
	first := cmp.Or(time.Duration(firstSeconds)*time.Second, defaultRetryDelay)
	return min(first<<min(failures-1, 12), longestRetryDelay)
}

// maxLosses is how often a task may lose its worker. It may be the task that kills them.
const maxLosses = 10

// requeue makes a task ready again that has lost its worker.
func requeue(s brain.Session, t *brain.Task, why string) error {
	t.Lease, t.DueAt = nil, time.Time{}
	if t.Losses++; t.Losses >= maxLosses {
		t.Reason = why
		return escalate(s, t, fmt.Sprintf("it has lost its worker %d times", t.Losses))
	}
	return s.Announce(t, macp.Pending, macp.TaskRetryScheduled, why+"; the attempt does not count")
}

// escalate gives a task up. It is due until the message about it has been sent.
func escalate(s brain.Session, t *brain.Task, why string) error {
	t.DueAt = s.Now
	return s.Announce(t, macp.Escalated, macp.TaskEscalated, why)
}
