// Package propose shows a service that opens a pull request, waits for CI, and acts on each verdict.
package propose

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// Outcome says what became of a job.
type Outcome string

// The outcomes. After Later, run the same job again; after Stuck, a person must look at the error.
const (
	Green Outcome = "green"
	Red   Outcome = "red"
	Later Outcome = "later"
	Stuck Outcome = "stuck"
)

// Propose opens a pull request, once however often the job runs, and waits for its checks.
func Propose(ctx context.Context, mosaic capability.Invoker, job string, in git.PullCreateInput, patience time.Duration) (Outcome, error) {
	pull, err := git.PullCreate.Call(ctx, mosaic, in, capability.WithKey("propose:"+envelope.Digest(job)))
	if err != nil {
		return after(err), err
	}
	var wait ci.WaitInput // most of its fields are embedded, so a literal cannot name them
	wait.Repo, wait.PR, wait.Head, wait.Timeout = in.Repo, pull.Data.Number, pull.Data.HeadSHA, patience
	_, err = ci.StatusWait.Call(ctx, mosaic, wait)
	switch envelope.CodeOf(err) {
	case git.CodeChecksFailed:
		return Red, err
	case ci.CodeTimeout:
		return Later, err
	}
	return after(err), err
}

func after(err error) Outcome {
	if err == nil {
		return Green
	}
	if status := envelope.StatusOf(err); status == envelope.Unavailable || status == envelope.Uncertain {
		return Later
	}
	return Stuck
}
