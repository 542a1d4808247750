// Package httpapi serves a catalog over HTTP: POST /v1/invoke, and its OpenAPI document.
package httpapi

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/time/rate"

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
type Identify func(*http.Request) (policy.Actor, error)

// Unauthenticated is the error of an Identify that cannot tell who is calling.
func Unauthenticated(message string) error {
	return envelope.Denied.New(envelope.CodeUnauthenticated, "%s", message)
}

type api struct {
	engine   Engine
	identify Identify
	budgets  sync.Map // a *semaphore.Weighted for each actor that has sent a large request
	// strangers keeps callers with no identity from filling the trail.
	strangers *rate.Limiter
}

// New returns the handler. It can be mounted under a prefix with http.StripPrefix.
func New(engine Engine, catalog capability.Catalog, identify Identify) http.Handler {
	a := &api{engine: engine, identify: identify, strangers: rate.NewLimiter(1, 60)}
	document := sync.OnceValue(func() []byte { return OpenAPI(catalog) })
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/invoke", a.invoke)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document())
	})
	return mux
}

func (a *api) invoke(w http.ResponseWriter, r *http.Request) {
	ctx, out := r.Context(), &reply{w: w}
	actor, refusal := a.identify(r)
	if actor.Kind == "" || actor.Kind == policy.Anonymous {
		out.result(a.turnAway(ctx, actor, refusal))
		return
	}
	call, release, err := a.read(w, r, actor)
	defer release()
	if err = cmp.Or(refusal, err); err != nil {
		out.result(a.engine.Refuse(ctx, actor, call.Request, err))
		return
	}
	if strings.Contains(r.Header.Get("Accept"), envelope.StreamType) {
		ctx = capability.WithProgress(ctx, out.progress)
	}
	out.result(a.engine.Invoke(ctx, actor, call.Request, call.Input))
}

// turnAway refuses a stranger without reading what it sent.
func (a *api) turnAway(ctx context.Context, actor policy.Actor, refusal error) envelope.Raw {
	refusal = cmp.Or(refusal, Unauthenticated("you are not signed in"))
	res := envelope.Refuse(envelope.Request{}, refusal)
	if a.strangers.Allow() {
		res = a.engine.Refuse(ctx, policy.Actor{Kind: policy.Anonymous, Name: actor.Name}, envelope.Request{}, refusal)
	}
	res.ExecutionMode, res.IdentityTrust = envelope.Mosaicd, envelope.LocalAsserted
	return res
}
