// Package tracing sends OpenTelemetry traces: a span for a request, one below it for each
// call, and one below that for each request to a provider. Spans hold no body, query or header.
package tracing

import (
	"context"
	"net/http"
	"os"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/setup"
)

// Tracer implements daemon.Tracer.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// Wanted reports whether the environment names a collector.
func Wanted() bool {
	return os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") != ""
}

// New returns a tracer that exports over OTLP/HTTP, as the standard variables say.
func New(ctx context.Context) (*Tracer, error) {
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithAttributes(
		attribute.String("service.name", "mosaicd"), attribute.String("service.version", setup.ThisBuild().Version),
	), resource.WithFromEnv())
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(service))
	return &Tracer{provider, provider.Tracer("mosaicd")}, err
}

// Close sends the spans that are left.
func (t *Tracer) Close(ctx context.Context) error { return t.provider.Shutdown(ctx) }

// Handler gives each request a span, below that of its traceparent header.
func (t *Tracer) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
		ctx, span := t.tracer.Start(ctx, r.Method, trace.WithSpanKind(trace.SpanKindServer),
			trace.WithAttributes(attribute.String("http.request.method", r.Method), attribute.String("url.path", r.URL.EscapedPath())))
		defer span.End()
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

// Call starts the span of a call, which ends with its outcome.
func (t *Tracer) Call(ctx context.Context) (context.Context, func(audit.Record)) {
	ctx, span := t.tracer.Start(ctx, "call")
	return ctx, func(r audit.Record) {
		span.SetName(r.CapabilityID)
		span.SetAttributes(
			attribute.String("mosaic.correlation_id", r.CorrelationID), attribute.String("mosaic.actor", r.Actor.String()),
			attribute.String("mosaic.status", string(r.Status)), attribute.StringSlice("mosaic.codes", r.Codes))
		if r.Status != envelope.Succeeded {
			span.SetStatus(codes.Error, string(r.Status))
		}
		span.End()
	}
}

// Transport gives each request to a provider a span, which ends with the reply's header.
func (t *Tracer) Transport(next http.RoundTripper) http.RoundTripper {
	return transport{t.tracer, next}
}

type transport struct {
	tracer trace.Tracer
	next   http.RoundTripper
}

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	_, span := t.tracer.Start(r.Context(), r.Method, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("http.request.method", r.Method), attribute.String("server.address", r.URL.Hostname())))
	defer span.End()
	res, err := t.next.RoundTrip(r)
	if err == nil {
		span.SetAttributes(attribute.Int("http.response.status_code", res.StatusCode))
	}
	if err != nil || res.StatusCode >= http.StatusBadRequest {
		span.SetStatus(codes.Error, "")
	}
	return res, err
}
