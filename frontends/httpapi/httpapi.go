// Package httpapi serves a catalog over HTTP: POST /v1/invoke, its REST routes, and their OpenAPI document.
package httpapi

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// So many calls of strangers are recorded at once, and then one in each period.
const (
	strangerBurst = 60
	strangerEvery = time.Second
)

// API is the handler. It can be mounted under a prefix with http.StripPrefix.
type API struct {
	mux      *http.ServeMux
	engine   Engine
	catalog  capability.Catalog
	identify Identify
	budgets  sync.Map // a *semaphore.Weighted for each actor that has sent a large request
	// strangers keeps callers with no identity from filling the trail.
	strangers *rate.Limiter
}

// New returns the API of a catalog.
func New(engine Engine, catalog capability.Catalog, identify Identify) *API {
	mux := http.NewServeMux()
	a := &API{mux: mux, engine: engine, catalog: catalog, identify: identify, strangers: rate.NewLimiter(rate.Every(strangerEvery), strangerBurst)}
	document := sync.OnceValue(func() []byte { return OpenAPI(catalog) })
	mux.Handle("POST /v1/invoke", a.serve(decodeInvocation))
	mux.HandleFunc("/api/", noRoute)
	for _, d := range catalog.All() {
		if d.Route != "" {
			mux.Handle(d.Route, a.serve(decodeRoute(d)))
		}
	}
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(document())
	})
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

// Admit passes on the requests of known callers, for a protocol with a handler of its own.
// Their bodies have arrived by then, and their replies are sent, within the limits that hold for
// every other request.
func (a *API) Admit(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		actor, refusal := a.identify(r)
		if refusal != nil {
			(&reply{w: w}).result(a.turnAway(r.Context(), actor, refusal))
			return
		}
		body, release, err := a.read(w, r, actor)
		defer release()
		if err != nil {
			(&reply{w: w}).result(a.engine.Refuse(r.Context(), actor, envelope.Request{}, err))
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(paced{w}, r)
	})
}

func (a *API) serve(decode decoder) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { a.invoke(w, r, decode) }
}

func (a *API) invoke(w http.ResponseWriter, r *http.Request, decode decoder) {
	ctx, out := r.Context(), &reply{w: w}
	actor, refusal := a.identify(r)
	if actor.Kind == "" || actor.Kind == policy.Anonymous {
		out.result(a.turnAway(ctx, actor, refusal))
		return
	}
	body, release, err := a.read(w, r, actor)
	defer release()
	var call envelope.Invocation
	if err == nil {
		call, err = decode(r, body)
	}
	if err = cmp.Or(refusal, err); err != nil {
		out.result(a.engine.Refuse(ctx, actor, call.Request, err))
		return
	}
	progress, result := out.progress, out.result
	if d := a.catalog.Lookup(call.Request.CapabilityID); d != nil && d.Streams != nil && d.Mutates() {
		e := &escort{API: a, r: r, actor: actor, call: call.Request, out: out}
		defer context.AfterFunc(ctx, e.check)()
		progress, result = e.progress, e.result
	}
	if strings.Contains(r.Header.Get("Accept"), envelope.StreamType) {
		ctx = capability.WithProgress(ctx, progress)
	}
	result(a.engine.Invoke(ctx, actor, call.Request, call.Input))
}

// turnAway refuses a stranger without reading what it sent.
func (a *API) turnAway(ctx context.Context, actor policy.Actor, refusal error) envelope.Raw {
	refusal = cmp.Or(refusal, Unauthenticated("you are not signed in"))
	res := envelope.Refuse(envelope.Request{}, refusal)
	if a.strangers.Allow() {
		res = a.engine.Refuse(ctx, policy.Actor{Kind: policy.Anonymous, Name: actor.Name}, envelope.Request{}, refusal)
	}
	res.ExecutionMode, res.IdentityTrust = envelope.Mosaicd, envelope.LocalAsserted
	return res
}
