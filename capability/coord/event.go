package coord

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
)

// await looks, and looks again after each change of a topic, until it is done or its patience ends.
func await(ctx context.Context, d brain.Desk, topic brain.Topic, patience time.Duration, look func() (done bool, err error)) error {
	end := time.After(patience)
	for {
		changed := d.Store.Watch(topic)
		if done, err := look(); done || err != nil || patience == 0 {
			return err
		}
		select {
		case <-changed:
		case <-end:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// EventsInput selects events.
type EventsInput struct {
	Mission string `json:"mission" role:"argument" help:"Only the events of this mission"`
	Task    string `json:"task" role:"argument" help:"Only the events of the task with this id"`
	After   *int64 `json:"after" role:"argument" help:"Go on from the event with this sequence, instead of showing the latest"`
	capability.Following
	capability.Page
}

// followBatch is how many events a stream reads at a time.
const followBatch = 500

// EventList lists events.
var EventList = capability.Define(brain.Reads(capability.Spec{
	ID: "coord.event.list", Route: "GET /api/coord/events", Summary: "List the latest events of tasks, oldest first", Streams: reflect.TypeFor[brain.Event](),
	Examples: []string{"mosaic coord event list --mission 1a2b3c4d5e6f708192a3b4c5 --all", "mosaic coord event list --follow"},
}), func(ctx context.Context, d brain.Desk, in EventsInput) (capability.List[brain.Event], error) {
	s := d.Read(ctx)
	shelf := s.Events()
	filter := brain.Filter{Viewer: d.Viewer(), Mission: in.Mission, ID: in.Task, Limit: in.Max() + 1}
	if in.After != nil {
		filter.After, filter.OldestFirst = *in.After, true
	}
	events, err := shelf.List(filter)
	if err == nil && len(events) == 0 && filter.After == 0 { // events outlive a deleted task
		err = s.CheckFilter(filter)
	}
	list := capability.Peeked(events, in.Page)
	if !filter.OldestFirst {
		slices.Reverse(list.Items)
	}
	if err != nil || !in.Follow {
		return list, err
	}
	if len(list.Items) > 0 {
		filter.After = list.Items[0].Sequence - 1
	}
	filter.OldestFirst, filter.Limit = true, followBatch
	return capability.List[brain.Event]{}, await(ctx, d, brain.EventAppended, in.Wait(), func() (bool, error) { return false, stream(ctx, shelf, &filter) })
})

// stream emits the events after filter.After, and moves that on.
func stream(ctx context.Context, shelf brain.Shelf[brain.Event], filter *brain.Filter) error {
	for {
		events, err := shelf.List(*filter)
		for i := 0; i < len(events) && err == nil; i++ {
			filter.After, err = events[i].Sequence, capability.Emit(ctx, events[i])
		}
		if err != nil || len(events) < filter.Limit {
			return err
		}
	}
}
