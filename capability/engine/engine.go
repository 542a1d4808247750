// Package engine is the one pipeline that every call passes through: it validates,
// asks policy, keeps the ledger and the trail, runs the handler and gives the verdict.
package engine

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/policy"
)

// Config holds an engine's parts.
type Config struct {
	Catalog capability.Catalog
	// Policy returns the policy in force. It is called for every decision.
	Policy      func() *policy.Policy
	Ledger      operation.Ledger
	Credentials capability.Credentials
	Ports       capability.Ports
	// Trail makes the engine a broker: actors count as verified, nothing is answered
	// without a durable record, and a caller that leaves does not cancel a write.
	Trail audit.Trail
	// Approvals keeps the requests for a person's approval. Without it, a call that
	// needs one is denied.
	Approvals approval.Gate
	// DigestKey keys the digests of requests, which may cover secrets.
	DigestKey []byte
	// Observe, if set, sees the outcome of every call.
	Observe func(audit.Record)
	// Trace, if set, is called as a call starts, and what it returns with the outcome.
	Trace func(context.Context) (context.Context, func(audit.Record))
}

// Engine runs calls. It is safe for concurrent use.
type Engine struct {
	config   Config
	limiters sync.Map // by limiterKey
	// trailDown is set while the last append failed.
	trailDown atomic.Bool
}

// New returns an engine. It opens nothing.
func New(config Config) *Engine {
	e := &Engine{config: config}
	e.config.Ports = append(capability.Ports{
		capability.Provide(func(_ context.Context, call *capability.Invocation) (operation.Book, error) {
			return book{e, call}, nil
		}),
		capability.Provide(func(_ context.Context, call *capability.Invocation) (discovery.Directory, error) {
			allows := func(d *capability.Definition) bool { return e.allows(call.Actor, d) }
			return discovery.Directory{Catalog: config.Catalog, Allows: allows}, nil
		}),
	}, config.Ports...)
	return e
}

// As returns an Invoker whose calls are made by actor.
func (e *Engine) As(actor policy.Actor) capability.Invoker {
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		return e.Invoke(ctx, actor, req, input)
	})
}

// Invoke runs one call. The caller vouches for actor.
func (e *Engine) Invoke(ctx context.Context, actor policy.Actor, req envelope.Request, input envelope.Input) envelope.Raw {
	c := e.newCall(actor, req)
	if e.config.Trace != nil {
		ctx, c.traced = e.config.Trace(ctx)
	}
	if err := c.admit(req, input); err != nil {
		return c.finish(ctx, c.conclude(nil, err))
	}
	ctx = context.WithValue(ctx, decisionKey{}, c.decision)
	if c.decision.NeedsApproval {
		return c.finish(ctx, c.executeIfApproved(ctx))
	}
	return c.finish(ctx, c.execute(ctx))
}

// Refuse records and answers a call that a front-end could not pass on, such as one
// whose JSON is malformed.
func (e *Engine) Refuse(ctx context.Context, actor policy.Actor, req envelope.Request, err error) envelope.Raw {
	c := e.newCall(actor, req)
	return c.finish(ctx, c.conclude(nil, err))
}

func (e *Engine) brokered() bool { return e.config.Trail != nil }

func (e *Engine) newCall(actor policy.Actor, req envelope.Request) *call {
	c := &call{engine: e, result: envelope.Answer(req), started: time.Now()}
	c.Actor, c.CorrelationID = actor, c.result.CorrelationID
	c.Ports, c.Credentials = e.config.Ports, e.config.Credentials
	if e.brokered() {
		c.result.ExecutionMode, c.result.IdentityTrust = envelope.Mosaicd, envelope.RuntimeVerified
		if hint := req.ActorHint; hint.Seat != "" && hint.Seat != actor.Name || hint.Lane != "" && hint.Lane != actor.Lane {
			c.Note("identity.hint_ignored", "MOSAIC_SEAT or MOSAIC_LANE was ignored: this connection belongs to %s", describe(actor))
		}
	}
	return c
}

func describe(actor policy.Actor) string {
	who := "the " + string(actor.Kind) + " " + actor.Name
	if actor.Lane != "" {
		who += " in the lane " + actor.Lane
	}
	return who
}
