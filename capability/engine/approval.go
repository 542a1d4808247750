package engine

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// executeIfApproved is execute for a call whose grant requires a person.
func (c *call) executeIfApproved(ctx context.Context) verdict {
	if err := c.passGate(ctx); err != nil {
		return c.conclude(nil, err)
	}
	v := c.execute(ctx)
	kept := envelope.Diagnostic{Code: "approval.kept", Message: "until it expires, the approval still holds for the same command"}
	switch {
	case v.status == envelope.Succeeded || c.wrote:
	case c.approval == approval.Approved:
		v.diagnostics = append(v.diagnostics, kept)
	case c.approval == approval.Used && c.Key != "" && v.status != envelope.Failed:
		kept.Message += " with --idempotency-key " + c.Key
		v.diagnostics = append(v.diagnostics, kept)
	}
	return v
}

// passGate refuses a call that has no approval. A read uses its approval here, and a write
// in useApproval, so that one which fails its own checks costs nobody a second answer.
func (c *call) passGate(ctx context.Context) error {
	gate := c.engine.config.Approvals
	switch indefinite := c.bound.CheckApprovable(); {
	case gate == nil:
		return envelope.Denied.New("approval.broker_only", "a person must approve %s, and only mosaicd can ask one", c.Spec.ID)
	case indefinite != nil:
		return indefinite
	case c.bound.DryRun:
		c.Note("approval.needed", "without --dry-run, a person must approve this call")
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, c.bound.Deadline())
	defer cancel()
	if begun, err := c.begun(ctx); begun || err != nil {
		return err
	}
	return c.present(ctx, !c.Spec.Mutates())
}

// useApproval comes just before a write is recorded and sent. Of the keys that passed the
// gate on one approval, only one gets past this.
func (c *call) useApproval(ctx context.Context) error {
	if c.approval != approval.Approved {
		return nil
	}
	return c.present(ctx, true)
}

func (c *call) present(ctx context.Context, use bool) error {
	c.approval = ""
	request, admitted, err := c.engine.config.Approvals.Present(ctx, c.petition(), use)
	if err != nil { // whatever became of the request, nothing was sent
		e := *envelope.Classify(err, envelope.Unavailable)
		if e.Status == envelope.Uncertain {
			e.Status = envelope.Unavailable
		}
		return &e
	}
	if c.decision.ApprovalID = request.ID; !admitted {
		return request.Refusal()
	}
	c.approval = request.State
	return nil
}

// begun settles which key a write runs under, and reports whether the ledger knows it.
// Such a key has had its approval, and can only replay, read back or finish its write.
func (c *call) begun(ctx context.Context) (bool, error) {
	if !c.Spec.Mutates() {
		return false, nil
	}
	claim, err := c.claim(ctx, c.digest())
	if err != nil {
		return false, err
	}
	defer claim.Release()
	return claim.Entry().State != operation.Free, nil
}

func (c *call) petition() approval.Detail {
	now := time.Now().UTC()
	return approval.Detail{
		Request: approval.Request{
			ID: envelope.NewID(), State: approval.Pending, Requester: c.Actor.String(),
			CapabilityID: c.Spec.ID, Summary: c.Spec.Summary, Target: c.scalars(c.Target), Arguments: c.scalars(c.bound.Arguments),
			Digest: c.digest(), CorrelationID: c.CorrelationID, Key: c.Key, CreatedAt: now, ExpiresAt: now.Add(c.decision.ApprovalLife),
		},
		Inputs: approval.InputsOf(c.bound),
	}
}
