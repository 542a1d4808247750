package engine

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// storeTimeout bounds bookkeeping that must outlive the call's own context.
const storeTimeout = 10 * time.Second

func detach(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), timeout)
}

func (c *call) record(phase audit.Phase) audit.Record {
	r := audit.Record{
		Version: audit.FormatVersion, Time: time.Now().UTC(), Phase: phase, Actor: c.Actor, Decision: c.decision,
		CapabilityID: c.result.CapabilityID, CorrelationID: c.CorrelationID, IdempotencyKey: c.Key,
	}
	if c.bound != nil {
		r.Target, r.Arguments, r.InputDigests = c.scalars(c.Target), c.scalars(c.bound.Arguments), c.bound.Digests()
		if c.bound.DryRun {
			r.Arguments[capability.DryRun] = true
		}
	}
	return r
}

func (e *Engine) append(ctx context.Context, r audit.Record) (string, error) {
	ctx, cancel := detach(ctx, storeTimeout)
	defer cancel()
	id, err := e.config.Trail.Append(ctx, r)
	e.trailDown.Store(err != nil)
	return id, err
}

func (c *call) recordIntent(ctx context.Context) (err error) {
	if !c.engine.brokered() || c.intentID != "" {
		return nil
	}
	if c.intentID, err = c.engine.append(ctx, c.record(audit.Intent)); err != nil {
		return unwritable()
	}
	return nil
}

func unwritable() *envelope.Error {
	return envelope.Unavailable.New("audit.unwritable", "nothing was done, because mosaicd cannot write its trail; an operator should check its disk and log").Retry()
}

// finish records the outcome and only then returns it.
func (c *call) finish(ctx context.Context, v verdict) envelope.Raw {
	res := c.result
	res.Status, res.Data, res.IdempotencyKey = v.status, v.data, c.Key
	res.Target, res.Diagnostics = c.scalars(c.Target), append(res.Diagnostics, v.diagnostics...)
	if !c.engine.brokered() && c.engine.config.Observe == nil && c.traced == nil {
		return res
	}
	r := c.record(audit.Outcome)
	r.Status, r.DurationUs = res.Status, time.Since(c.started).Microseconds()
	if res.Data != nil {
		r.DataDigest = envelope.Digest(res.Data)
	}
	for _, d := range res.Diagnostics {
		r.Codes = append(r.Codes, d.Code)
	}
	if c.engine.brokered() {
		c.seal(ctx, r, &res)
	}
	r.Status = res.Status
	for _, observe := range [...]func(audit.Record){c.engine.config.Observe, c.traced} {
		if observe != nil {
			observe(r)
		}
	}
	return res
}

// seal gives res its receipt, or withholds a result that the trail does not hold.
func (c *call) seal(ctx context.Context, r audit.Record, res *envelope.Raw) {
	id, err := c.engine.append(ctx, r)
	if err == nil {
		res.Audit = envelope.Recorded(id)
		return
	}
	res.Data, res.Diagnostics = nil, nil
	if c.wrote {
		res.Fail(envelope.Uncertain.New("audit.unwritable",
			"the write may have landed, but mosaicd cannot record its outcome; once it can, run `mosaic operation reconcile %s`", c.Key))
	} else {
		res.Fail(unwritable())
	}
}
