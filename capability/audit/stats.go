package audit

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// bandsPerDoubling keeps a percentile within a tenth of its true value.
const bandsPerDoubling = 4

// Tally counts the calls that seats made in some period.
type Tally struct {
	Calls  int64 `json:"calls"`
	Denied int64 `json:"denied"`
	// Bands counts the calls by the logarithm of their duration.
	Bands map[int]int64 `json:"bands"`
}

// Count adds one call.
func (t *Tally) Count(status envelope.Status, durationUs int64) {
	if t.Calls++; status == envelope.Denied {
		t.Denied++
	}
	t.addBand(int(math.Log2(float64(max(durationUs, 1)))*bandsPerDoubling), 1)
}

// Add adds the calls of another period.
func (t *Tally) Add(other Tally) {
	t.Calls, t.Denied = t.Calls+other.Calls, t.Denied+other.Denied
	for band, calls := range other.Bands {
		t.addBand(band, calls)
	}
}

func (t *Tally) addBand(band int, calls int64) {
	if t.Bands == nil {
		t.Bands = map[int]int64{}
	}
	t.Bands[band] += calls
}

// percentile returns the duration, in microseconds, within which a share of the calls ended.
func (t *Tally) percentile(share float64) int64 {
	var seen int64
	for _, band := range slices.Sorted(maps.Keys(t.Bands)) {
		if seen += t.Bands[band]; float64(seen) >= share*float64(t.Calls) {
			return int64(math.Exp2((float64(band) + 0.5) / bandsPerDoubling))
		}
	}
	return 0
}

// Tallies keeps a Tally for each minute of the last hour, and for each hour.
type Tallies interface {
	// Tallies returns those of one span, a minute or an hour, that start at a time or later.
	Tallies(ctx context.Context, span time.Duration, since time.Time) (map[time.Time]Tally, error)
}

// Period is what seats did from its start on.
type Period struct {
	Start    time.Time `json:"start" view:"column"`
	Calls    int64     `json:"calls" view:"column"`
	Denied   int64     `json:"denied" view:"column"`
	MedianUs int64     `json:"medianDurationUs" view:"column"`
	P95Us    int64     `json:"p95DurationUs" view:"column"`
}

func (t *Tally) period(start time.Time) Period {
	return Period{start, t.Calls, t.Denied, t.percentile(0.5), t.percentile(0.95)}
}

// Stats is a whole period, and those of its steps in which there were calls, oldest first.
type Stats struct {
	Period
	End         time.Time `json:"end"`
	StepSeconds int       `json:"stepSeconds"`
	Steps       []Period  `json:"steps"`
}

// StatsInput says how far to look back.
type StatsInput struct {
	Last string `json:"last" role:"argument" default:"hour" validate:"oneof=hour day week" help:"The period"`
}

// windows holds, for each period, the span of its tallies and the length of a step.
var windows = map[string]struct{ length, span, step time.Duration }{
	"hour": {time.Hour, time.Minute, time.Minute},
	"day":  {24 * time.Hour, time.Hour, time.Hour},
	"week": {7 * 24 * time.Hour, time.Hour, 4 * time.Hour},
}

// TrailStats counts what seats did.
var TrailStats = capability.Define(capability.Spec{
	ID: "audit.trail.stats", Summary: "Count the seats' calls and denials over time, with their latency",
	Description: "Durations are right to within a tenth. The counts are kept beside the trail, and are no part of its proof.",
	Examples:    []string{"mosaic audit trail stats --last day"},
	Effect:      capability.Read, Access: policy.Operators,
}, func(ctx context.Context, store Tallies, in StatsInput) (Stats, error) {
	w := windows[in.Last]
	end := time.Now().UTC().Truncate(w.step).Add(w.step)
	tallies, err := store.Tallies(ctx, w.span, end.Add(-w.length))
	stats, whole := Stats{End: end, StepSeconds: int(w.step.Seconds())}, Tally{}
	for start := end.Add(-w.length); start.Before(end); start = start.Add(w.step) {
		var step Tally
		for at := start; at.Before(start.Add(w.step)); at = at.Add(w.span) {
			step.Add(tallies[at])
		}
		if whole.Add(step); step.Calls > 0 {
			stats.Steps = append(stats.Steps, step.period(start))
		}
	}
	stats.Period = whole.period(end.Add(-w.length))
	return stats, err
})
