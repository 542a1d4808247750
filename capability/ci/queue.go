package ci

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// QueueInput names a branch.
type QueueInput struct {
	git.Repo
	Branch string `json:"branch" role:"target" help:"The branch (default: the default branch)"`
}

// Canonicalize checks the name.
func (in *QueueInput) Canonicalize() error { return git.CheckRef("branch", in.Branch) }

// Queue is what a branch has queued or running: its own runs, and those of its tip,
// such as a pull request's.
type Queue struct {
	Branch string `json:"branch"`
	Idle   bool   `json:"idle"`
	// Partial says that the token cannot see every run that waits for a runner.
	Partial bool  `json:"partial"`
	Runs    []Run `json:"runs"`
	// Checks holds what is pending on a tip of which the provider has no run: another CI's work.
	Checks []git.Check `json:"checks"`

	// unreported is the tip, if no check has reported on it.
	unreported string
}

// holdup names the first thing that keeps the branch from being idle.
func (q Queue) holdup() string {
	if len(q.Runs) > 0 {
		return fmt.Sprintf("run %d is %s", q.Runs[0].Number, q.Runs[0].State)
	}
	return fmt.Sprintf("the check %q is pending", q.Checks[0].Context)
}

// foreignChecks returns a commit's pending checks, unless the provider has run it. Without
// them, a branch that some other CI is building would always look idle.
func (s Services) foreignChecks(ctx context.Context, repo, commit string, checks []git.Check) ([]git.Check, error) {
	checks = slices.DeleteFunc(checks, func(c git.Check) bool { return c.State != git.Pending })
	if len(checks) == 0 {
		return nil, nil
	}
	if runs, err := s.CI.Runs(ctx, repo, Query{Commit: commit, Limit: 1}); err != nil || len(runs.Items) > 0 {
		return nil, err
	}
	return checks, nil
}

// look refuses a branch that does not exist, since a misspelt one is always idle.
func (in *QueueInput) look(ctx context.Context, s Services) (q Queue, err error) {
	if in.Branch, err = git.BranchOrDefault(ctx, s.Forge, in.FullName, in.Branch); err != nil {
		return q, err
	}
	branch, err := git.KnownBranch(ctx, s.Forge, in.FullName, "branch", in.Branch)
	if err != nil {
		return q, err
	}
	_, checks, err := s.Forge.Checks(ctx, in.FullName, branch.SHA) // first, so that the run behind each is listed below
	if err != nil {
		return q, err
	}
	if len(checks) == 0 {
		q.unreported = branch.SHA
	}
	var active Runs
	err = capability.Together(
		func() (err error) { active, err = s.CI.Active(ctx, in.FullName, branch.SHA); return err },
		func() (err error) { q.Checks, err = s.foreignChecks(ctx, in.FullName, branch.SHA, checks); return err },
	)
	for _, run := range active.Items {
		if run.Branch == in.Branch || run.Branch == "" && run.Commit == branch.SHA {
			q.Runs = append(q.Runs, run)
		}
	}
	active.notePartial(ctx)
	q.Branch, q.Idle, q.Partial = in.Branch, len(q.Runs)+len(q.Checks) == 0, active.Partial
	return q, err
}

// QueueView reads a branch's queue.
var QueueView = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.queue.view", Summary: "Show what a branch has queued or running",
	Examples: []string{"mosaic ci queue view --branch main"},
}), func(ctx context.Context, s Services, in QueueInput) (Queue, error) { return in.look(ctx, s) })

// QueueWaitInput names a branch to wait for.
type QueueWaitInput struct {
	QueueInput
	Patience
	Grace time.Duration `json:"grace" role:"argument" default:"10s" help:"How long CI may take to queue a run for a tip that has no checks"`
}

// QueueWait waits for a branch to be idle.
var QueueWait = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.queue.wait", Summary: "Wait until a branch has nothing queued or running",
	Description: "The guard before a push or a merge. It says nothing of how the runs ended; for that, use `ci status wait`.",
	Examples:    []string{"mosaic ci queue wait --branch main --timeout 15m"},
}), func(ctx context.Context, s Services, in QueueWaitInput) (Queue, error) {
	var tip string
	var since time.Time
	queue, _, err := await(ctx, in.Patience, func() (Queue, error) { return in.look(ctx, s) }, func(q Queue) bool {
		if q.unreported != tip {
			tip, since = q.unreported, time.Now()
		}
		if !q.Idle {
			capability.Current(ctx).Progress("%s is busy: %s, of %d in all", q.Branch, q.holdup(), len(q.Runs)+len(q.Checks))
			return false
		}
		// A run is queued a moment after its push, and a commit's date does not tell when that was.
		if tip != "" && time.Since(since) < in.Grace {
			capability.Current(ctx).Progress("the tip of %s has no checks; waiting to see whether it starts a run", q.Branch)
			return false
		}
		return true
	})
	if err == nil && !queue.Idle {
		err = envelope.Failed.New(CodeTimeout, "after %s, %s is still busy: %s; wait again", in.Timeout, queue.Branch, queue.holdup()).Retry().WithData()
	}
	return queue, err
})
