package approval

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// pause is the time between attempts to reach a broker that is restarting.
const pause = time.Second

// WithWait makes a call through a [Waiting] invoker wait for its approval.
func WithWait() capability.CallOption {
	return func(req *envelope.Request) { req.AwaitApproval = true }
}

// IDOf returns the id of the request that a result is about, or "".
func IDOf[T any](res envelope.Result[T]) string {
	for _, d := range res.Diagnostics {
		if d.Code == CodeID {
			return d.Message
		}
	}
	return ""
}

// Waiting returns an invoker that, for a call made [WithWait], sits out the time until a
// person answers, and then makes the call again. If ctx ends first, the result is the
// first denial, and the request stays open.
func Waiting(invoker capability.Invoker) capability.Invoker {
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		res := invoker.Invoke(ctx, req, input)
		if !req.AwaitApproval || !res.Has(CodeRequired) {
			return res
		}
		answer := await(ctx, invoker, IDOf(res), res.CorrelationID)
		switch {
		case ctx.Err() != nil:
			return res
		case answer.Status == envelope.Succeeded:
			return invoker.Invoke(ctx, req, input)
		}
		res.Diagnostics = answer.Diagnostics
		return res
	})
}

// await outlasts a wait's own timeout and a restart of the broker.
func await(ctx context.Context, invoker capability.Invoker, id, correlationID string) envelope.Result[Request] {
	for {
		res, _ := Wait.Call(ctx, invoker, WaitInput{IDInput: IDInput{ID: id}}, capability.WithCorrelationID(correlationID))
		if res.Status != envelope.Unavailable && !res.Has(codeTimeout) {
			return res
		}
		select {
		case <-ctx.Done():
			return res
		case <-time.After(pause):
		}
	}
}
