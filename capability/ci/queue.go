package ci

import (
	"context"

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
}

// look refuses a branch that does not exist, since a misspelt one is always idle.
func (in *QueueInput) look(ctx context.Context, s Services) (q Queue, err error) {
	if in.Branch, err = git.BranchOrDefault(ctx, s.Forge, in.FullName, in.Branch); err != nil {
		return q, err
	}
	branch, err := s.Forge.Branch(ctx, in.FullName, in.Branch)
	if err != nil {
		return q, err
	}
	active, err := s.CI.Active(ctx, in.FullName, branch.SHA)
	for _, run := range active.Items {
		if run.Branch == in.Branch || run.Branch == "" && run.Commit == branch.SHA {
			q.Runs = append(q.Runs, run)
		}
	}
	active.notePartial(ctx)
	q.Branch, q.Idle, q.Partial = in.Branch, len(q.Runs) == 0, active.Partial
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
}

// QueueWait waits for a branch to be idle.
var QueueWait = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.queue.wait", Summary: "Wait until a branch has nothing queued or running",
	Description: "The guard before a push or a merge. It says nothing of how the runs ended; for that, use `ci status wait`.",
	Examples:    []string{"mosaic ci queue wait --branch main --timeout 15m"},
}), func(ctx context.Context, s Services, in QueueWaitInput) (Queue, error) {
	queue, idle, err := await(ctx, in.Patience, func() (Queue, error) { return in.look(ctx, s) }, func(q Queue) bool {
		if !q.Idle {
			capability.Current(ctx).Progress("%s is busy: run %d is %s, of %d in all", q.Branch, q.Runs[0].Number, q.Runs[0].State, len(q.Runs))
		}
		return q.Idle
	})
	if err == nil && !idle {
		err = envelope.Failed.New(CodeTimeout, "after %s, %s is still busy: run %d is %s; wait again", in.Timeout, queue.Branch, queue.Runs[0].Number, queue.Runs[0].State).Retry().WithData()
	}
	return queue, err
})
