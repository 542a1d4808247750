package httpapi

import (
	"context"
	"net/http"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Engine runs calls for an actor, and records those that could not be passed on.
type Engine interface {
	Invoke(ctx context.Context, actor policy.Actor, req envelope.Request, input envelope.Input) envelope.Raw
	Refuse(ctx context.Context, actor policy.Actor, req envelope.Request, err error) envelope.Raw
}

// Identify says who makes a request, from its connection or credentials and never from
// its body. With an error the call is refused, and recorded under the actor if one is given.
// It may be asked again after the request has ended.
type Identify func(*http.Request) (policy.Actor, error)

// Unauthenticated is the error of an Identify that cannot tell who is calling.
func Unauthenticated(message string) error {
	return envelope.Denied.New(envelope.CodeUnauthenticated, "%s", message)
}

// Door is how every front-end that speaks HTTP reaches the engine.
type Door struct {
	Engine   Engine
	Identify Identify
	Catalog  capability.Catalog
	// URL is where people reach the gateway.
	URL string
	// Address returns where a request comes from.
	Address func(*http.Request) string
	// Attend returns a context that ends as soon as the request's credentials stop meaning
	// what they mean now. It is for connections that outlive their request.
	Attend func(context.Context, *http.Request) (context.Context, context.CancelFunc)
}

// Caller returns an Invoker for whoever made r. It identifies them anew for each call.
func (d Door) Caller(r *http.Request) capability.Invoker {
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		actor, refusal := d.Identify(r)
		if refusal != nil {
			return d.Engine.Refuse(ctx, actor, req, refusal)
		}
		return d.Engine.Invoke(ctx, actor, req, input)
	})
}

// Visitor returns an Invoker for signing in, whatever credentials r carries.
func (d Door) Visitor(r *http.Request) capability.Invoker {
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		return d.Engine.Invoke(ctx, policy.Actor{Kind: policy.Anonymous, Name: d.Address(r)}, req, input)
	})
}
