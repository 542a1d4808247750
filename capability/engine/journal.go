package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// journal takes a handler's steps through the ledger.
type journal struct {
	*call

	claim operation.Claim
	entry operation.Entry
	// readOnly forbids sending: the entry is being reconciled, or was abandoned.
	readOnly bool
	// refused says that the provider turned a write down.
	refused bool
	// sighted says that a read-back saw something that could be the open write.
	sighted bool
	// blind says that the last read-back could not look.
	blind bool
}

// perform is capability.Once.
func (j *journal) perform(ctx context.Context, step capability.RawStep) (jsontext.Value, error) {
	known := j.entry.Step(step.Name)
	switch {
	case known != nil && known.Done:
		return known.Data, nil
	case known != nil && j.Spec.Idempotency == capability.ProviderNative && !j.readOnly:
		return j.sendAgain(ctx, step)
	case known != nil:
		return j.confirm(ctx, step, envelope.Uncertain.New("operation.unconfirmed", "an earlier attempt under this key was not confirmed"))
	case j.entry.Open():
		return nil, envelope.Uncertain.New("operation.unconfirmed", "an earlier step was not confirmed")
	case j.readOnly:
		return nil, envelope.Unavailable.New("operation.incomplete", "the step %q was never sent", step.Name)
	}
	mark, err := step.Prepare(ctx)
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = j.useApproval(ctx)
	}
	if err != nil {
		return nil, err
	}
	j.entry.State, j.entry.Steps = operation.Pending, append(j.entry.Steps, operation.Step{Name: step.Name, Mark: mark})
	if err := j.claim.Save(ctx, j.entry); err != nil {
		j.forget(step.Name)
		return nil, ledgerError(err)
	}
	return j.send(ctx, step, mark)
}

func (j *journal) send(ctx context.Context, step capability.RawStep, mark jsontext.Value) (jsontext.Value, error) {
	outcome, err := step.Send(ctx, mark)
	if err == nil {
		return j.done(step.Name, outcome), nil
	}
	e := envelope.Classify(err, envelope.Uncertain)
	if e.Status == envelope.Uncertain || e.Doubtful {
		data, doubt := j.confirm(ctx, step, e)
		if doubt == nil || e.Status == envelope.Uncertain || j.sighted || j.blind {
			return data, doubt
		}
	}
	j.refused = e.Status == envelope.Failed
	j.forget(step.Name)
	return nil, e
}

// sendAgain repeats a step that the provider will not apply twice. If this attempt
// cannot be made, the earlier one is still open.
func (j *journal) sendAgain(ctx context.Context, step capability.RawStep) (jsontext.Value, error) {
	outcome, err := step.Send(ctx, j.entry.Step(step.Name).Mark)
	if err == nil {
		return j.done(step.Name, outcome), nil
	}
	if status := envelope.StatusOf(err); status == envelope.Failed || status == envelope.Invalid {
		j.refused = true
		j.forget(step.Name)
	}
	return nil, err
}

func (j *journal) done(name string, outcome capability.Outcome) jsontext.Value {
	step := j.entry.Step(name)
	step.Done, step.Ref, step.Data = true, outcome.Ref, j.Masker.JSON(outcome.Data)
	return step.Data
}

// forget drops a step that provably changed nothing.
func (j *journal) forget(name string) {
	j.entry.Steps = slices.DeleteFunc(j.entry.Steps, func(s operation.Step) bool { return s.Name == name })
}

var errRehearsed = errors.New("dry run")

// rehearse runs a mutation up to its first write. It leaves the ledger alone.
func (c *call) rehearse(ctx context.Context) verdict {
	data, err := c.run(ctx, &capability.Write{Perform: func(ctx context.Context, step capability.RawStep) (jsontext.Value, error) {
		_, err := step.Prepare(ctx)
		if err == nil && step.Foresee != nil {
			err = step.Foresee(ctx)
		}
		return nil, cmp.Or(err, errRehearsed)
	}})
	if err == nil || errors.Is(err, errRehearsed) {
		data, err = nil, nil
		found := "the request is valid and allowed"
		if !c.bound.Stepwise {
			found = "the request is well formed and allowed, though what it names was not looked up"
		}
		c.Note("operation.dry_run", "dry run: nothing was written; %s", found)
	}
	return c.conclude(data, err)
}
