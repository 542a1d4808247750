package audit

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/discovery"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
)

// MaxListed is the most events in one list. Export has no limit.
const MaxListed = 10_000

// Event is a record with its place in the chain.
type Event struct {
	Record
	ID   string `json:"id" view:"column"`
	Seq  int64  `json:"seq"`
	Hash string `json:"hash"`
}

// Filter selects events. Every condition must hold.
type Filter struct {
	Seat       string          `json:"seat" role:"argument" help:"Only this seat's calls"`
	Capability string          `json:"capability" role:"argument" help:"Only calls of this capability"`
	Status     envelope.Status `json:"status" role:"argument" validate:"omitempty,oneof=succeeded invalid denied failed uncertain unavailable" help:"Only outcomes with this verdict"`
	// Correlation takes over the common flag, since that is the one people reach for.
	Correlation string    `json:"correlation" flag:"correlation-id" role:"argument" help:"Only calls with this correlation id"`
	Since       time.Time `json:"since" role:"argument" help:"Only from this time (2027-01-31T09:30:00Z) or age (15m) on"`
	Until       time.Time `json:"until" role:"argument" help:"Only before this time or age"`
	// ExceptOwn covers only the caller's own calls, so that nobody else can hide behind it.
	ExceptOwn string `json:"exceptOwn" role:"argument" help:"Leave out your own calls with this correlation id"`
}

// Actor returns the filter's seat as policy.Actor.String spells it, or "".
func (f Filter) Actor() string {
	if f.Seat == "" {
		return ""
	}
	return policy.Actor{Kind: policy.Seat, Name: f.Seat}.String()
}

func (f Filter) matches(r Record, caller policy.Actor) bool {
	if r.CorrelationID == f.ExceptOwn && r.Actor.String() == caller.String() {
		return false
	}
	fits := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return fits(f.Actor(), r.Actor.String()) && fits(f.Capability, r.CapabilityID) && fits(string(f.Status), string(r.Status)) &&
		fits(f.Correlation, r.CorrelationID) && !r.Time.Before(f.Since) && (f.Until.IsZero() || r.Time.Before(f.Until))
}

// Archive reads the trail.
type Archive interface {
	// Search returns up to limit matching events, newest first, among those up to seq.
	Search(ctx context.Context, f Filter, upTo int64, limit int) ([]Event, error)
	// Events yields those after one position and up to another, oldest first.
	Events(ctx context.Context, after, upTo int64) iter.Seq2[Event, error]
	// Head returns the last link, and a channel that is closed when another follows.
	Head(ctx context.Context) (Link, <-chan struct{}, error)
	// Verify walks the whole chain, and returns its last link. A break is Broken.
	Verify(ctx context.Context) (Link, error)
}

// Desk is what the handlers need.
type Desk struct {
	Archive Archive
	Roster  identity.Roster
	Catalog capability.Catalog
}

// check returns the trail's head, or refuses a misspelt filter, which would look like an empty trail. A name that
// the trail holds is fine even if it is gone or never existed.
func (d Desk) check(ctx context.Context, f Filter) (head Link, err error) {
	if _, err := identity.Find(d.Roster, f.Seat); f.Seat != "" && err != nil {
		return head, err
	}
	if head, _, err = d.Archive.Head(ctx); err != nil {
		return head, err
	}
	if _, unknown := discovery.Find(d.Catalog, f.Capability, "capability"); f.Capability != "" && unknown != nil {
		if seen, err := d.Archive.Search(ctx, Filter{Capability: f.Capability}, head.Seq, 1); len(seen) == 0 {
			return head, envelope.Join(err, unknown)
		}
	}
	return head, nil
}

// emit streams the matching events between two positions, and counts them.
func (d Desk) emit(ctx context.Context, f Filter, after, upTo int64) (count int, _ error) {
	for event, err := range d.Archive.Events(ctx, after, upTo) {
		if err == nil && f.matches(event.Record, capability.Current(ctx).Actor) {
			count, err = count+1, capability.Emit(ctx, event)
		}
		if err != nil {
			return count, err
		}
	}
	return count, nil
}

// ListInput selects events.
type ListInput struct {
	Filter
	capability.Following
	capability.Page
}

// EventList searches the trail.
var EventList = capability.Define(capability.Spec{
	ID: "audit.event.list", Summary: "List recorded calls, newest first",
	Description: "A call has an outcome; one that writes or streams has an intent before it.",
	Examples:    []string{"mosaic audit event list --seat dev-1 --status denied --since 1h", "mosaic audit event list --correlation-id fix-42", "mosaic audit event list --follow"},
	Effect:      capability.Read, Access: policy.Operators, Streams: reflect.TypeFor[Event](),
}, func(ctx context.Context, desk Desk, in ListInput) (list capability.List[Event], err error) {
	head, err := desk.check(ctx, in.Filter)
	if err != nil {
		return list, err
	}
	events, err := desk.Archive.Search(ctx, in.Filter, head.Seq, min(in.Max(), MaxListed)+1)
	if len(events) > MaxListed && in.Max() > MaxListed {
		return list, envelope.Invalid.New("list.too_long", "more than %d events match; narrow the list, or use `mosaic audit event export`", MaxListed)
	}
	if list = capability.Peeked(events, in.Page); err != nil || !in.Follow {
		return list, err
	}
	return capability.Paged([]Event{}, in.Page), desk.follow(ctx, in.Filter, list.Items, head.Seq)
})

func (d Desk) follow(ctx context.Context, f Filter, latest []Event, seen int64) error {
	for _, event := range slices.Backward(latest) {
		if err := capability.Emit(ctx, event); err != nil {
			return err
		}
	}
	for {
		head, grown, err := d.Archive.Head(ctx)
		if err == nil {
			_, err = d.emit(ctx, f, seen, head.Seq)
		}
		if err != nil {
			return err
		}
		select {
		case <-grown:
			seen = head.Seq
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Exported says how much was exported.
type Exported struct {
	Events int `json:"events"`
}

// Text is empty, so that standard output holds the events alone.
func (Exported) Text() string { return "" }

// EventExport streams the trail.
var EventExport = capability.Define(capability.Spec{
	ID: "audit.event.export", Summary: "Print recorded calls as NDJSON, oldest first",
	Examples: []string{"mosaic audit event export > trail.ndjson"},
	Effect:   capability.Read, Access: policy.Operators, NotATool: true, Timeout: time.Hour,
}, func(ctx context.Context, desk Desk, in Filter) (out Exported, err error) {
	head, err := desk.check(ctx, in)
	if err == nil {
		out.Events, err = desk.emit(ctx, in, 0, head.Seq)
	}
	return out, err
})

// ViewInput names an event.
type ViewInput struct {
	ID string `json:"id" role:"target,positional" validate:"required" help:"Event id, as in a result's audit.eventId"`
}

// EventView shows one event.
var EventView = capability.Define(capability.Spec{
	ID: "audit.event.view", Summary: "Show a recorded call",
	Examples: []string{"mosaic audit event view evt_12_5f0c2d9e41b7a3c68d10"},
	Effect:   capability.Read, Access: policy.Operators,
}, func(ctx context.Context, desk Desk, in ViewInput) (Event, error) { return desk.event(ctx, in.ID, "id") })

const codeNotFound = "audit.not_found"

func (d Desk) event(ctx context.Context, id, field string) (Event, error) {
	seq := position(id)
	if seq == 0 {
		return Event{}, capability.Field{Name: field}.Invalid("must be an event id, such as evt_12_5f0c2d9e41b7a3c68d10")
	}
	for event, err := range d.Archive.Events(ctx, seq-1, seq) {
		if err != nil || event.ID == id {
			return event, err
		}
	}
	return Event{}, envelope.Failed.New(codeNotFound, "the trail has no event %s", id)
}
