package daemon

import (
	"context"
	"net/http"
	"time"

	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Tracer follows requests through the engine to providers.
type Tracer interface {
	Handler(next http.Handler) http.Handler
	// Call starts a call, and returns what takes its outcome.
	Call(ctx context.Context) (context.Context, func(audit.Record))
	Transport(next http.RoundTripper) http.RoundTripper
	Close(ctx context.Context) error
}

// startTracing puts the tracer, if there is one, around the client for providers.
func (d *Daemon) startTracing(ctx context.Context) (err error) {
	if d.config.Tracing == nil {
		return nil
	}
	if d.tracer, err = d.config.Tracing(ctx); err != nil {
		return err
	}
	d.shared.HTTP = httpx.New(httpx.Options{TLS: d.config.TLS, Wrap: d.tracer.Transport})
	d.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if err := d.tracer.Close(ctx); err != nil {
			d.log.Warn("the last traces were not sent", "error", err)
		}
		return nil
	})
	return nil
}
