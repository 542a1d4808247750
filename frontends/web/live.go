package web

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	eventStream = "text/event-stream"
	// heartbeat keeps a quiet stream open through proxies.
	heartbeat = 20 * time.Second
	// refreshPause is the least time between two refreshes of a page.
	refreshPause = time.Second
)

// emit sends one server-sent event. A browser that has left ends the request's context.
func (v *visit) emit(event, data string) {
	v.allow(0)
	v.w.Header().Set("Content-Type", eventStream)
	v.w.Header().Set("X-Accel-Buffering", "no")
	fmt.Fprintf(v.w, "event: %s\ndata: %s\n\n", event, strings.NewReplacer("\r", "", "\n", "\ndata: ").Replace(data))
	_ = http.NewResponseController(v.w).Flush()
}

// signal merges any number of changes into one that waits to be noticed.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// relay calls tell after changes, with a pause after each time, until ctx ends.
func (v *visit) relay(ctx context.Context, changed signal, pause time.Duration, tell func()) {
	v.emit("ping", "")
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(heartbeat):
			v.emit("ping", "")
		case <-changed:
			tell()
			capability.Pause(ctx, pause)
		}
	}
}

// listening returns a context whose call passes each item that it streams to f.
func listening[T any](ctx context.Context, f func(T) error) context.Context {
	return capability.WithProgress(ctx, func(p envelope.Progress) error {
		var item T
		if p.Item == nil {
			return nil
		}
		if err := json.Unmarshal(p.Item, &item); err != nil {
			return err
		}
		return f(item)
	})
}

// live tells a page when something has happened since it was drawn. It carries no data: the page asks for itself again.
func live(v *visit) {
	micros, _ := strconv.ParseInt(v.Query.Get("since"), 10, 64)
	since, what, changed := time.UnixMicro(micros), v.Query.Get("follow"), make(signal, 1)
	var followers sync.WaitGroup
	defer followers.Wait()
	ctx, cancel := context.WithCancel(v.ctx)
	defer cancel()
	forever, own := capability.Following{Follow: true}, capability.WithCorrelationID(browsing)
	if what != "" && v.May(audit.EventList.ID) {
		followers.Go(func() {
			defer cancel() // the browser then connects anew
			_, _ = audit.EventList.Call(onlyIf(ctx, changed, func(e audit.Event) bool { return v.matters(e, what == "calls") }),
				v.calls, audit.ListInput{Filter: audit.Filter{Since: since, ExceptOwn: browsing}, Following: forever}, own)
		})
	}
	if what != "" && v.May(coord.EventList.ID) {
		followers.Go(func() {
			defer cancel()
			_, _ = coord.EventList.Call(onlyIf(ctx, changed, func(e brain.Event) bool { return e.Timestamp.After(since) }),
				v.calls, coord.EventsInput{Following: forever, Page: capability.Page{Limit: 1}}, own)
		})
	}
	v.relay(ctx, changed, refreshPause, func() { v.emit("changed", "") })
}

func onlyIf[T any](ctx context.Context, changed signal, matters func(T) bool) context.Context {
	return listening(ctx, func(item T) error {
		if matters(item) {
			changed.raise()
		}
		return nil
	})
}

// matters never counts someone's browsing, or two open pages would refresh each other for ever.
func (v *visit) matters(e audit.Event, readsToo bool) bool {
	if e.Actor.Kind == policy.User && e.CorrelationID == browsing {
		return false
	}
	d := v.auth.Door.Catalog.Lookup(e.CapabilityID)
	return readsToo || e.Phase == audit.Outcome && (e.Status != envelope.Succeeded || d != nil && d.Mutates())
}
