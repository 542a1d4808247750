package engine

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// admit decides whether the call may run. It touches no provider and no ledger.
func (c *call) admit(req envelope.Request, input envelope.Input) error {
	if err := checkHeader(req); err != nil {
		return err
	}
	d := c.engine.config.Catalog.Lookup(req.CapabilityID)
	if d == nil {
		return envelope.Denied.New("capability.unknown", "there is no such capability; see `mosaic capability list`").At("capabilityId")
	}
	if d.Deprecated != "" {
		c.Note("capability.deprecated", "%s is deprecated: %s", d.ID, d.Deprecated)
	}
	if d.Mutates() {
		c.Key = req.IdempotencyKey
	}
	bound, err := d.Bind(req, input)
	if err != nil {
		return err
	}
	c.bind(bound)
	if d.Idempotency == capability.RequiredKey && (c.Key == "" || envelope.GeneratedKey(c.Key)) {
		return envelope.Invalid.New("input.invalid", "%s needs an idempotency key of your own choosing", d.ID).At("idempotencyKey")
	}
	if err := c.authorize(); err != nil {
		return err
	}
	return c.engine.throttle(c.Actor, c.decision.Limits)
}

func checkHeader(req envelope.Request) error {
	switch {
	case req.SchemaVersion != envelope.SchemaVersion:
		return envelope.Invalid.New("request.unsupported_schema", "schemaVersion must be %d", envelope.SchemaVersion).At("schemaVersion")
	case req.CorrelationID != "" && !envelope.ValidID(req.CorrelationID):
		return envelope.Invalid.New("input.invalid", "the correlation id must be %s", envelope.IDRule).At("correlationId")
	case req.IdempotencyKey != "" && !envelope.ValidID(req.IdempotencyKey):
		return envelope.Invalid.New("input.invalid", "the idempotency key must be %s", envelope.IDRule).At("idempotencyKey")
	}
	return nil
}

func (c *call) bind(bound *capability.Bound) {
	c.bound, c.Spec, c.Target = bound, &bound.Spec, bound.Target
	for _, secret := range bound.Secrets() {
		c.Masker.Add(secret)
	}
}

func (c *call) authorize() error {
	if err := c.engine.checkPlace(c.Spec); err != nil {
		return err
	}
	target := make(map[string]string, len(c.Target))
	for name := range c.Target {
		target[name] = c.TargetText(name)
	}
	c.decision = new(c.engine.config.Policy().Decide(policy.Query{Actor: c.Actor, Capability: c.Spec.ID, Access: c.Spec.Access, Target: target}))
	switch {
	case c.decision.Allowed:
		return nil
	case c.engine.brokered():
		return envelope.Denied.New("policy.denied", "%s; ask an operator, or see `mosaic capability list`", c.decision.Reason)
	}
	return envelope.Denied.New("policy.denied", "%s; check MOSAIC_LANE, or see `mosaic capability list`", c.decision.Reason)
}

func (e *Engine) checkPlace(spec *capability.Spec) error {
	const start = "start one with `mosaicd serve --state DIR`, and run `mosaic connect DIR`"
	switch {
	case e.brokered() && spec.Place == capability.OnSeat:
		return envelope.Denied.New("mode.seat_only", "%s works on the caller's own files, so mosaicd does not run it; run `mosaic %s`", spec.ID, spec.Path)
	case !e.brokered() && spec.Place == capability.BrokerOnly:
		return envelope.Denied.New("mode.broker_only", "%s runs only through a broker; %s", spec.ID, start)
	case !e.brokered() && spec.Place == capability.InStore:
		return envelope.Unavailable.New("mode.needs_broker", "%s needs a broker's store; %s", spec.ID, start)
	}
	return nil
}

// allows reports whether actor could call d on some target. What runs on the seat is
// allowed there, though a broker would refuse to run it.
func (e *Engine) allows(actor policy.Actor, d *capability.Definition) bool {
	return (d.Place == capability.OnSeat || e.checkPlace(&d.Spec) == nil) &&
		e.config.Policy().Decide(policy.Query{Actor: actor, Capability: d.ID, Access: d.Access, Partial: true}).Allowed
}

type limiterKey struct{ actor, grant string }

// throttle takes one call from each of the actor's limits, or from none.
func (e *Engine) throttle(actor policy.Actor, limits []policy.Limit) error {
	now := time.Now()
	var taken []*rate.Reservation
	for _, limit := range limits {
		fresh := rate.NewLimiter(rate.Limit(float64(limit.Calls)/limit.Per.Seconds()), limit.Calls)
		limiter, _ := e.limiters.LoadOrStore(limiterKey{actor.String(), limit.Key}, fresh)
		taken = append(taken, limiter.(*rate.Limiter).ReserveN(now, 1))
		if wait := taken[len(taken)-1].DelayFrom(now); wait > 0 {
			for _, reservation := range taken {
				reservation.CancelAt(now)
			}
			return envelope.Denied.New("policy.rate_limited", "the grant allows %d calls per %s; try again in %s",
				limit.Calls, limit.Per, wait.Truncate(time.Second)+time.Second).Retry()
		}
	}
	return nil
}
