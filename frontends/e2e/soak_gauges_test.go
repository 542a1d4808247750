//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/matryer/is"
)

// gauge is a metric that must stay flat under a steady load.
type gauge struct {
	name, metric string
	unit, slack  float64
	// slow says that it takes minutes to settle, as caches fill.
	slow    bool
	samples []float64
}

func newGauges() []*gauge {
	return []*gauge{
		{name: "goroutines", metric: "go_goroutines", unit: 1, slack: 15},
		{name: "descriptors", metric: "process_open_fds", unit: 1, slack: 12},
		// The collector's goal is the live heap and a fixed headroom, so it has no sawtooth.
		{name: "heap goal, MiB", metric: "go_memstats_next_gc_bytes", unit: 1 << 20, slack: 4},
		{name: "resident memory, MiB", metric: "process_resident_memory_bytes", unit: 1 << 20, slack: 12, slow: true},
	}
}

// page returns the status and the text of one of the daemon's pages.
func page(t *testing.T, url string) (int, string) {
	t.Helper()
	req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	res, err := http.DefaultClient.Do(req)
	is.New(t).NoErr(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	is.New(t).NoErr(err)
	return res.StatusCode, string(text)
}

func metricIn(t *testing.T, metrics, name string) float64 {
	_, rest, _ := strings.Cut(metrics, "\n"+name+" ")
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(line, 64)
	is.New(t).NoErr(err)
	return value
}

// checkFlat compares the medians of the second and the last quarter. The first is the warm-up.
func (g *gauge) checkFlat(t *testing.T, long bool) {
	var medians []float64
	for quarter := range 4 {
		part := slices.Sorted(slices.Values(g.samples[quarter*len(g.samples)/4 : (quarter+1)*len(g.samples)/4]))
		medians = append(medians, part[len(part)/2])
	}
	t.Logf("%s, by quarter: %.1f; at most %.1f", g.name, medians, slices.Max(g.samples))
	if (long || !g.slow) && medians[3] > medians[1]+g.slack {
		t.Errorf("%s grew from %.1f to %.1f", g.name, medians[1], medians[3])
	}
}
