package web

import (
	"fmt"
	"time"

	"github.com/mosaicstack/mosaic/capability/audit"
)

// chartHeight is that of a chart's own coordinates, in which each step is ten wide.
const chartHeight = 100

// chart is one measure over a period.
type chart struct {
	Title, Tone string
	// Figure is its value for the whole period, and Peak that of its highest bar.
	Figure, Aside, Peak string
	Width               int
	Bars                []bar
}

type bar struct {
	X, Y, Height int
	Label        string
}

// Charts draws the calls, the denials and the latency.
func (o overview) Charts() []chart {
	stats := o.Stats.Data
	counted := func(n int64) string { return count(n) }
	calls := plot(stats, "Calls", "busy", func(p audit.Period) int64 { return p.Calls }, counted)
	denials := plot(stats, "Denials", "bad", func(p audit.Period) int64 { return p.Denied }, counted)
	latency := plot(stats, "Latency", "steady", func(p audit.Period) int64 { return p.MedianUs }, took)
	if stats.Calls == 0 {
		latency.Figure = "–"
	} else {
		denials.Aside = fmt.Sprintf("%.1f%% of calls", 100*float64(stats.Denied)/float64(stats.Calls))
		latency.Aside = "median; 95% within " + took(stats.P95Us)
	}
	return []chart{calls, denials, latency}
}

func plot(stats audit.Stats, title, tone string, measure func(audit.Period) int64, word func(int64) string) chart {
	step := time.Duration(max(stats.StepSeconds, 1)) * time.Second
	c := chart{Title: title, Tone: tone, Figure: word(measure(stats.Period)), Width: 10 * int(stats.End.Sub(stats.Start)/step)}
	var peak int64
	for _, p := range stats.Steps {
		peak = max(peak, measure(p))
	}
	for _, p := range stats.Steps {
		if value := measure(p); value > 0 {
			height := max(int(chartHeight*value/peak), 3)
			c.Peak = word(peak)
			c.Bars = append(c.Bars, bar{10*int(p.Start.Sub(stats.Start)/step) + 1, chartHeight - height, height, p.Start.Format("Mon 15:04 UTC: ") + word(value)})
		}
	}
	return c
}
