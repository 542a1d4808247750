package engine

import (
	"context"
	"errors"
	"maps"
	"runtime"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// call is the engine's state for one invocation.
type call struct {
	capability.Invocation

	engine   *Engine
	started  time.Time
	result   envelope.Raw
	bound    *capability.Bound  // nil until the request is decoded
	decision *policy.Decision   // nil until policy is asked
	intentID string             // the trail's intent record, if there is one
	traced   func(audit.Record) // nil unless the call is traced
	wrote    bool               // whether a write was, or may have been, made under the key
	approval approval.State     // of the request that admitted the call, if one did
}

// verdict is how a call ended, already masked.
type verdict struct {
	status      envelope.Status
	data        jsontext.Value
	diagnostics []envelope.Diagnostic
}

func (c *call) execute(ctx context.Context) verdict {
	if c.Spec.Mutates() && c.engine.brokered() {
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, c.bound.Deadline())
	defer cancel()
	c.Recheck = c.recheck
	c.listen(ctx)
	// A read is recorded once, when it ends, unless the trail has just failed.
	if c.Spec.Mutates() || c.engine.trailDown.Load() {
		if err := c.recordIntent(ctx); err != nil {
			return c.conclude(nil, err)
		}
	}
	if c.Spec.Mutates() {
		return c.mutate(ctx)
	}
	return c.conclude(c.run(ctx, nil))
}

func (c *call) recheck(field, value string) error {
	other := &call{engine: c.engine}
	other.Spec, other.Actor, other.Target = c.Spec, c.Actor, maps.Clone(c.Target)
	other.Target[field] = value
	err := other.authorize()
	if err == nil && other.decision.NeedsApproval && !c.decision.NeedsApproval {
		return envelope.Denied.New("policy.denied", "as %q this call needs a person's approval; make it with that %s", value, field).At(field)
	}
	return err
}

// listen connects the handler's progress to the caller's listener, masked, and not
// before the trail knows of the call.
func (c *call) listen(ctx context.Context) {
	listener := capability.ProgressOf(ctx)
	if listener == nil {
		return
	}
	var mu sync.Mutex
	c.Report = func(p envelope.Progress) error {
		mu.Lock()
		defer mu.Unlock()
		if err := c.recordIntent(ctx); err != nil {
			return err
		}
		return listener(envelope.Progress{Message: c.clean(p.Message), Item: c.Masker.JSON(p.Item)})
	}
}

// run runs the handler and returns its masked data, which is nil after an error that
// does not keep it.
func (c *call) run(ctx context.Context, w *capability.Write) (data jsontext.Value, err error) {
	defer func() {
		if p := recover(); p != nil {
			data, err = nil, panicked(p)
		}
	}()
	out, err := c.bound.Run(ctx, &c.Invocation, w)
	if err != nil && !envelope.Classify(err, "").KeepsData {
		return nil, interrupted(err)
	}
	data, marshalErr := json.Marshal(out, capability.OutputOptions)
	if marshalErr != nil {
		return nil, marshalErr
	}
	return c.Masker.JSON(data), err
}

// panicked shows only the runtime's own words: another value could hold private input.
func panicked(p any) error {
	if e, ok := p.(runtime.Error); ok {
		return errors.New("the handler panicked; please report this fault: " + e.Error())
	}
	return errors.New("the handler panicked; please report this fault")
}

// interrupted classifies the end of a context. The journal still makes it uncertain
// if a write was under way.
func interrupted(err error) error {
	switch {
	case envelope.StatusOf(err) != "":
		return err
	case errors.Is(err, context.DeadlineExceeded):
		return envelope.Unavailable.New("call.timeout", "the call ran out of time").Retry()
	case errors.Is(err, context.Canceled):
		return envelope.Unavailable.New("call.cancelled", "the call was interrupted").Retry()
	}
	return err
}

// conclude turns what a handler returned, and its notes, into a verdict.
func (c *call) conclude(data jsontext.Value, err error) verdict {
	v := verdict{status: envelope.Succeeded, data: data}
	if err != nil {
		e := envelope.Classify(err, envelope.Failed)
		v.status, v.diagnostics = e.Status, e.Diagnostics()
		v.diagnostics[0].Message += c.quote(e.Quote)
	}
	v.diagnostics = append(v.diagnostics, c.Notes()...)
	for i := range v.diagnostics {
		d := &v.diagnostics[i]
		d.Message, d.Field = c.clean(d.Message), c.clean(d.Field)
	}
	return v
}
