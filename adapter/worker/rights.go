package worker

import (
	"context"
	"fmt"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/transfer"
)

// mayPush asks the policy before the runtime has spent any time. A seat that may push nowhere
// is the worker's trouble, and costs the task no attempt. A refusal of just this repository or
// branch is the task's, or else one task could stop every worker.
func (a *attempt) mayPush(ctx context.Context) error {
	if a.task.Repo == "" {
		return nil
	}
	anywhere := policies.ExplainInput{Capability: transfer.Push.ID, Seat: a.Claim.Seat}
	here := anywhere
	here.Instance, here.Repo, here.Targets = a.instance(), a.task.Repo, []string{"ref=refs/heads/" + a.branch()}
	answer, err := persist(ctx, a.Worker, policies.Explain, here)
	if err != nil || answer.Allowed {
		return err
	}
	reason := fmt.Sprintf("the seat %s may not push to %s: %s", a.Claim.Seat, a.task.Repo, answer.Reason)
	if answer, err = persist(ctx, a.Worker, policies.Explain, anywhere); err != nil {
		return err
	} else if answer.Allowed {
		return &setback{reason: reason}
	}
	return envelope.Denied.New("worker.no_push", "%s; the task is given back, so use a seat in the implementer lane, or see `mosaic policy show --packaged`", reason)
}
