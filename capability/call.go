package capability

import (
	"context"
	"reflect"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Invoker carries a call to an engine. Every failure comes back as a verdict.
type Invoker interface {
	Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw
}

// InvokerFunc lets a function be an Invoker.
type InvokerFunc func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw

// Invoke calls f.
func (f InvokerFunc) Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	return f(ctx, req, input)
}

// CallOption adjusts one call.
type CallOption func(*envelope.Request)

// WithKey sets a mutation's idempotency key: calls that share one take effect once.
func WithKey(key string) CallOption {
	return func(req *envelope.Request) { req.IdempotencyKey = key }
}

// WithCorrelationID sets the id that ties calls together in the trail.
func WithCorrelationID(id string) CallOption {
	return func(req *envelope.Request) { req.CorrelationID = id }
}

// WithDryRun makes a mutation stop before its first write.
func WithDryRun() CallOption {
	return func(req *envelope.Request) { req.Arguments[DryRun] = true }
}

// Request encodes a call without making it.
func (c Capability[In, Out]) Request(in In, options ...CallOption) (envelope.Request, envelope.Input, error) {
	req := envelope.NewRequest(c.ID)
	for _, option := range options {
		option(&req)
	}
	input, err := c.encode(reflect.ValueOf(in), &req)
	return req, input, err
}

// Call runs the capability. The result is always filled in. The error is nil exactly
// when it succeeded, and is otherwise an *envelope.Error with the same verdict.
// After envelope.Uncertain the write may have landed: call again only with the
// result's IdempotencyKey.
func (c Capability[In, Out]) Call(ctx context.Context, invoker Invoker, in In, options ...CallOption) (envelope.Result[Out], error) {
	var data Out
	req, input, err := c.Request(in, options...)
	if err != nil {
		return envelope.WithData(envelope.Refuse(req, err), data), err
	}
	raw := invoker.Invoke(ctx, req, input)
	if len(raw.Data) > 0 && json.Unmarshal(raw.Data, &data) != nil && raw.Status == envelope.Succeeded {
		raw.Fail(c.Unreadable("reply.malformed", "the data in the reply has the wrong shape; use the same version of mosaic on both sides"))
	}
	return envelope.WithData(raw, data), raw.Err()
}

// Unreadable is the error for a reply that tells nothing: uncertain for a mutation,
// and unavailable for a read.
func (s Spec) Unreadable(code, message string) *envelope.Error {
	if s.Mutates() {
		return envelope.Uncertain.New(code, "%s", message)
	}
	return envelope.Unavailable.New(code, "%s", message)
}

// ProgressFunc receives a long call's interim reports, one at a time. An error from
// it ends a stream.
type ProgressFunc func(envelope.Progress) error

type progressKey struct{}

// WithProgress returns a context whose calls report their progress to f.
func WithProgress(ctx context.Context, f ProgressFunc) context.Context {
	return context.WithValue(ctx, progressKey{}, f)
}

// ProgressOf returns the function given to WithProgress, or nil.
func ProgressOf(ctx context.Context) ProgressFunc {
	f, _ := ctx.Value(progressKey{}).(ProgressFunc)
	return f
}
