package ci

import (
	"cmp"
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// Patience is embedded in the input of every wait.
type Patience struct {
	Timeout time.Duration `json:"timeout" role:"argument" default:"10m" validate:"max=6h" help:"How long to wait"`
}

// Wait implements capability.Waiter.
func (p Patience) Wait() time.Duration { return p.Timeout }

// await looks until done says so, and reports whether it did before the time was up. A
// provider that has answered once may then be down for a while: a restart of the
// server should not end a long wait.
func await[T any](ctx context.Context, p Patience, look func() (T, error), done func(T) bool) (last T, ended bool, _ error) {
	for clock, answered := capability.NewPoller(p.Timeout), false; ; {
		now, err := look()
		switch {
		case err == nil:
			if last, answered = now, true; done(now) {
				return now, true, nil
			}
		case !answered || !envelope.Classify(err, "").Retryable:
			return last, false, err
		default:
			capability.Current(ctx).Progress("the provider does not answer; still trying")
		}
		if !clock.Again(ctx) {
			return last, false, cmp.Or(ctx.Err(), err)
		}
	}
}

// WaitInput names a commit to wait for.
type WaitInput struct {
	StatusInput
	Head string `json:"head" role:"argument" help:"Full SHA that the head must be (default: what it is when the wait begins)"`
	Patience
	Grace time.Duration `json:"grace" role:"argument" default:"30s" help:"How long a commit may have no checks at all"`
}

// Canonicalize checks the SHA.
func (in *WaitInput) Canonicalize() error { return git.CanonicalSHA("head", &in.Head) }

// The codes of a wait that did not end well, beside those of [git.Status.Problem].
const (
	CodeHeadMoved = "ci.head_moved"
	CodeTimeout   = "ci.timeout"
)

// StatusWait waits for a commit to be green.
var StatusWait = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.status.wait", Summary: "Wait for a commit's checks, and succeed only if they are green",
	Description: "It fails with ci.failed at the first red check, ci.no_checks if none reports, ci.head_moved if the head " +
		"changes, and ci.timeout if some are still pending. The data is the last status either way.",
	Examples: []string{"mosaic ci status wait --pr 7 --timeout 20m"},
}), func(ctx context.Context, forge git.Forge, in WaitInput) (git.Status, error) {
	head, began := in.Head, time.Now()
	status, _, err := await(ctx, in.Patience, func() (git.Status, error) { return in.status(ctx, forge, in.FullName) }, func(s git.Status) bool {
		head = cmp.Or(head, s.SHA)
		if s.SHA != head || s.State != git.Pending && (s.State != git.NoChecks || time.Since(began) >= in.Grace) {
			return true
		}
		capability.Current(ctx).Progress("%s: waiting for %s", time.Since(began).Round(time.Second), cmp.Or(s.Culprits(), "a first check"))
		return false
	})
	switch {
	case err != nil:
		return status, err
	case status.SHA != head:
		return status, git.HeadMoved(CodeHeadMoved, head, status.SHA).WithData()
	case status.State == git.Pending:
		return status, envelope.Failed.New(CodeTimeout, "after %s these are still pending: %s; wait again, or see `mosaic ci run list`", in.Timeout, status.Culprits()).Retry().WithData()
	case status.State != git.Success:
		return status, status.Problem().WithData()
	}
	return status, nil
})
