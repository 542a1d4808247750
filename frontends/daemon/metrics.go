package daemon

import (
	"log/slog"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

type metrics struct {
	handler   http.Handler
	calls     *prometheus.CounterVec
	durations *prometheus.HistogramVec
}

func newMetrics(d *Daemon) *metrics {
	m := &metrics{
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "mosaic_calls_total", Help: "Calls, by capability and verdict.",
		}, []string{"capability", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "mosaic_call_duration_seconds", Help: "Time from a call's arrival to its verdict.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"capability"}),
	}
	gauge := func(name, help string, value func() int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(m.calls, m.durations, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauge("mosaic_trail_records", "Records in the trail.", func() int64 { head, _, _ := d.trail.Head(d.life); return head.Seq }),
		gauge("mosaic_policy_revision", "The revision of the policy in force.", func() int64 { return int64(d.policies.Current().Revision) }),
	)
	m.handler = promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	return m
}

// observe counts a call, and logs it: the trail has them all, so the log's usual level
// shows only those that an operator may have to act on.
func (d *Daemon) observe(r audit.Record) {
	id := "unknown" // a caller must not be able to mint labels
	if d.catalog.Lookup(r.CapabilityID) != nil {
		id = r.CapabilityID
	}
	d.metrics.calls.WithLabelValues(id, string(r.Status)).Inc()
	d.metrics.durations.WithLabelValues(id).Observe(float64(r.DurationUs) / 1e6)
	level := slog.LevelDebug
	if r.Status == envelope.Uncertain || r.Status == envelope.Unavailable && !slices.Contains(r.Codes, "call.cancelled") {
		level = slog.LevelWarn
	}
	if d.log.Enabled(d.life, level) {
		d.log.Log(d.life, level, "call", "capability", id, "actor", r.Actor.String(), "status", r.Status,
			"codes", r.Codes, "correlationId", r.CorrelationID, "durationUs", r.DurationUs)
	}
}
