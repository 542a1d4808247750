package approval

import (
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"approval": "Answer the calls that need a person", "approval request": "See and answer requests for approval"},
	Capabilities: []capability.Entry{List, View, Wait, Approve, Reject},
}

// visibleTo returns the requester whose requests the caller may see, or "" for all.
func visibleTo(ctx context.Context) string {
	if actor := capability.Current(ctx).Actor; !actor.Administers() {
		return actor.String()
	}
	return ""
}

// ListInput selects requests.
type ListInput struct {
	State string `json:"state" role:"argument" default:"pending" validate:"oneof=pending approved rejected used expired all" help:"Only requests in this state"`
	capability.Page
}

// List lists requests.
var List = capability.Define(capability.Spec{
	ID: "approval.request.list", Summary: "List requests for approval, newest first",
	Description: "An operator sees everyone's, and a seat its own.",
	Examples:    []string{"mosaic approval request list", "mosaic approval request list --state all"},
	Effect:      capability.Read, Access: policy.Anyone, Place: capability.InStore,
}, func(ctx context.Context, docket Docket, in ListInput) (capability.List[Request], error) {
	filter := Filter{Requester: visibleTo(ctx), Limit: in.Max() + 1}
	if in.State != "all" {
		filter.State = State(in.State)
	}
	requests, err := docket.Requests(ctx, filter)
	return capability.Peeked(requests, in.Page), err
})

// IDInput names a request.
type IDInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=128" help:"The request's id"`
}

// Canonicalize lowers the case.
func (in *IDInput) Canonicalize() error {
	in.ID = strings.ToLower(strings.TrimSpace(in.ID))
	return nil
}

// View shows a request.
var View = capability.Define(capability.Spec{
	ID: "approval.request.view", Summary: "Show exactly what a request would do",
	Description: "That is its capability, target, arguments and text. An approval covers nothing else.",
	Examples:    []string{"mosaic approval request view 1a2b3c4d5e6f708192a3b4c5"},
	Effect:      capability.Read, Access: policy.Anyone, Place: capability.InStore,
}, view)

func view(ctx context.Context, docket Docket, in IDInput) (Detail, error) {
	detail, err := docket.Request(ctx, in.ID)
	if own := visibleTo(ctx); err == nil && own != "" && own != detail.Requester {
		return Detail{}, Unknown()
	}
	return detail, err
}

// WaitInput names a request, and how long to wait for its answer.
type WaitInput struct {
	IDInput
	Timeout time.Duration `json:"timeout" role:"argument" default:"10m" validate:"max=24h" help:"How long to wait"`
}

// Wait implements capability.Waiter.
func (in WaitInput) Wait() time.Duration { return in.Timeout }

const codeTimeout = "approval.timeout"

// Wait blocks until a request is answered.
var Wait = capability.Define(capability.Spec{
	ID: "approval.request.wait", Summary: "Wait until a request is answered",
	Description: "It succeeds once the request is approved: then make the same call again. It is denied if the request is rejected or expires, and fails with approval.timeout if nobody has answered yet.",
	Examples:    []string{"mosaic approval request wait 1a2b3c4d5e6f708192a3b4c5 --timeout 30m"},
	Effect:      capability.Read, Access: policy.Anyone, Place: capability.InStore,
}, func(ctx context.Context, docket Docket, in WaitInput) (Request, error) {
	timeout := time.After(in.Timeout)
	for {
		changed := docket.Changed()
		detail, err := view(ctx, docket, in.IDInput)
		switch {
		case err != nil, detail.State == Approved, detail.State == Used:
			return detail.Request, err
		case detail.State != Pending:
			return detail.Request, detail.Refusal()
		}
		capability.Current(ctx).Progress("waiting for `mosaic approval request approve %s`", in.ID)
		select {
		case <-changed:
		case <-time.After(time.Until(detail.ExpiresAt)):
		case <-timeout:
			return Request{}, envelope.Failed.New(codeTimeout, "nobody has answered within %s; wait again", in.Timeout).Retry()
		case <-ctx.Done():
			return Request{}, ctx.Err()
		}
	}
})

// AnswerInput is a person's answer to a request.
type AnswerInput struct {
	IDInput
	Reason string `json:"reason" role:"argument" validate:"max=500" help:"Why, for the requester and the trail"`
}

// Approve lets a request's call run once.
var Approve = answer(Approved, capability.Spec{
	ID: "approval.request.approve", Summary: "Let a request's call run, once",
	Description: "The requester then makes the same call again, or is already waiting with --wait.",
	Examples:    []string{"mosaic approval request approve 1a2b3c4d5e6f708192a3b4c5"},
})

// Reject turns a request down.
var Reject = answer(Rejected, capability.Spec{
	ID: "approval.request.reject", Summary: "Turn a request down, or withdraw an unused approval",
	Description: "The same call is refused, without asking anyone, until the request would have expired.",
	Examples:    []string{"mosaic approval request reject 1a2b3c4d5e6f708192a3b4c5 --reason 'Not before the release'"},
})

func answer(state State, spec capability.Spec) capability.Capability[AnswerInput, Request] {
	spec.Effect, spec.Idempotency, spec.Access, spec.NotATool = capability.PrivilegedMutation, capability.ProviderNative, policy.Operators, true
	return capability.Define(spec, func(ctx context.Context, docket Docket, in AnswerInput) (Request, error) {
		return docket.Change(ctx, in.ID, func(r *Request) error {
			return r.Decide(capability.Current(ctx).Actor, state, in.Reason, time.Now())
		})
	})
}
