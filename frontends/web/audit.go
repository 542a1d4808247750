package web

import (
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
)

const (
	eventsOnPage     = 50
	eventsOnTimeline = 200
)

// filterNames are the fields of audit.Filter that the page's form has.
var filterNames = []string{"seat", "capability", "status", "correlation", "since", "until"}

// auditFilter leaves out the viewer's own browsing, unless that is asked for.
func (v *visit) auditFilter() audit.Filter {
	if v.Query.Has("browsing") {
		return audit.Filter{}
	}
	return audit.Filter{ExceptOwn: browsing}
}

type trail struct {
	Events *reading[capability.List[audit.Event]]
	// Older is the time at which the next page ends, if there is one.
	Older    string
	End      audit.Checkpoint
	Verified *audit.Verified
}

func loadAudit(v *visit) (t trail, err error) {
	in := audit.ListInput{Filter: v.auditFilter(), Page: capability.Page{Limit: eventsOnPage + 1}}
	t.Events, t.Verified = read(v, audit.EventList, in, v.queried(audit.EventList, filterNames...)), shown(v, audit.TrailVerify)
	t.End, err = need(v, audit.TrailCheckpoint, capability.None{})
	if v.reads.Wait(); len(t.Events.Data.Items) > eventsOnPage {
		t.Older = t.Events.Data.Items[eventsOnPage].Time.Add(time.Microsecond).Format(time.RFC3339Nano)
		t.Events.Data.Items = t.Events.Data.Items[:eventsOnPage]
	}
	return t, err
}

// calls leaves out each intent whose outcome is among the events, which are newest first. What
// remains as started is still running, or never ended. A timeline shows both.
func calls(events []audit.Event) []audit.Event {
	ended := map[[3]string]int{}
	return slices.DeleteFunc(slices.Clone(events), func(e audit.Event) bool {
		call := [3]string{e.Actor.String(), e.CapabilityID, e.CorrelationID}
		if e.Phase == audit.Outcome {
			ended[call]++
			return false
		}
		paired := ended[call] > 0
		ended[call] = max(ended[call]-1, 0)
		return paired
	})
}

type timeline struct {
	ID string
	capability.List[audit.Event]
}

func loadTimeline(v *visit) (t timeline, err error) {
	t.ID = v.r.PathValue("id")
	t.List, err = need(v, audit.EventList, audit.ListInput{Filter: audit.Filter{Correlation: t.ID}, Page: capability.Page{Limit: eventsOnTimeline}})
	t.Items = reversed(t.Items)
	return t, err
}

// After returns how long after the first event another came, in microseconds.
func (t timeline) After(e audit.Event) int64 {
	return max(e.Time.Sub(t.Items[0].Time).Microseconds(), 0)
}
