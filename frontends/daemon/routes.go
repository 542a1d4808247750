package daemon

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/authapi"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/frontends/mcp"
)

// Mount adds a front-end's routes to the gateway. ctx ends when the daemon stops taking calls.
type Mount func(ctx context.Context, mux *http.ServeMux, auth *authapi.API)

// routes returns the handler of every door.
func (d *Daemon) routes() (http.Handler, error) {
	d.vigil.identify = d.identify
	door := httpapi.Door{Engine: d.engine, Identify: d.identify, Catalog: d.catalog, URL: d.URL, Address: d.addressOf, Attend: d.vigil.attend}
	d.auth = authapi.New(authapi.Config{Door: door, OIDC: d.identityProvider(), SignUp: d.config.AllowSignUp})
	api := httpapi.New(d.engine, d.catalog, d.identify)

	sockets := d.withSeatProxy(d.commonRoutes(api), door)
	if d.URL == "" {
		return sockets, nil
	}
	tools, stop, err := mcp.Handler(mcp.Config{Catalog: d.catalog, Version: setup.ThisBuild().Version}, func(r *http.Request) (string, capability.Invoker) {
		actor, _ := d.identify(r)
		return actor.String(), door.Caller(r)
	})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(d.calls, stop)
	mux := d.commonRoutes(api)
	mux.Handle("/api/auth/", d.auth)
	mux.Handle("/mcp", api.Admit(tools))
	for _, mount := range d.config.Mounts {
		mount(d.calls, mux, d.auth)
	}
	gateway := d.guard(mux)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if visitOf(r).identify == nil {
			gateway.ServeHTTP(w, r)
		} else {
			sockets.ServeHTTP(w, r)
		}
	}), nil
}

func (d *Daemon) commonRoutes(api http.Handler) *http.ServeMux {
	mux := http.NewServeMux()
	for _, prefix := range []string{"/v1/", "/api/", "/openapi.json"} {
		mux.Handle(prefix, api)
	}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", d.ready)
	mux.HandleFunc("GET /metrics", d.serveMetrics)
	return mux
}

func (d *Daemon) ready(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if err := d.db.Ready(ctx); err != nil {
		http.Error(w, "the database cannot be written", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ready")
}

// serveMetrics answers operators and admins, and anyone on this machine who comes to the port directly.
func (d *Daemon) serveMetrics(w http.ResponseWriter, r *http.Request) {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	if actor, _ := d.identify(r); actor.Administers() || peer.Addr().IsLoopback() && !d.config.BehindProxy {
		d.metrics.handler.ServeHTTP(w, r)
		return
	}
	http.NotFound(w, r)
}
