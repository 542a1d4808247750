package mailbox

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// Inbox implements comms.Mailbox. It notes the store's problems on the call.
func (s Store) Inbox(ctx context.Context, q comms.Query) (messages []comms.Message, err error) {
	states := comms.Deliveries()
	if q.Unread {
		states = states[:len(states)-1]
	}
	s.report(ctx)
	err = s.reading(ctx, func() error {
		slots, err := s.slots(states, q.To)
		if !q.Unread {
			slices.Reverse(slots)
		}
		if err == nil {
			messages, err = s.take(ctx, slots, q, func(r Record) bool { return q.Matches(r.Message) })
		}
		return err
	})
	slices.SortFunc(messages, comms.Compare)
	return messages, err
}

// Waiting returns the recipients that have queued messages.
func (s Store) Waiting() (waiting []comms.Address, err error) {
	recipients, err := Names(s.path(string(comms.Queued)))
	for _, to := range recipients {
		if names, _ := Names(s.path(string(comms.Queued), to)); len(names) > 0 {
			waiting = append(waiting, comms.Address(to))
		}
	}
	return waiting, err
}

// Queued returns the oldest messages that are queued for any of the recipients.
func (s Store) Queued(ctx context.Context, limit int, recipients ...comms.Address) ([]comms.Message, error) {
	return s.queued(ctx, limit, func(Record) bool { return true }, recipients...)
}

// NextQueued returns the oldest message from one source that is queued for a recipient, if
// there is one.
func (s Store) NextQueued(ctx context.Context, source string, to comms.Address) ([]comms.Message, error) {
	return s.queued(ctx, 1, func(r Record) bool { return r.Source == source }, to)
}

func (s Store) queued(ctx context.Context, limit int, wanted func(Record) bool, recipients ...comms.Address) (messages []comms.Message, err error) {
	err = s.reading(ctx, func() error {
		slots, err := s.slots([]comms.Delivery{comms.Queued}, recipients...)
		if err == nil {
			messages, err = s.take(ctx, slots, comms.Query{Limit: limit}, wanted)
		}
		return err
	})
	return messages, err
}

// slots returns where the recipients' messages in some states are, oldest first.
func (s Store) slots(states []comms.Delivery, recipients ...comms.Address) (slots []slot, err error) {
	for _, state := range states {
		for _, to := range recipients {
			names, err := Names(s.path(string(state), string(to)))
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				slots = append(slots, slot{state, string(to) + "/" + name})
			}
		}
	}
	slices.SortFunc(slots, func(a, b slot) int { return strings.Compare(filepath.Base(a.name), filepath.Base(b.name)) })
	return slots, nil
}

// take reads slots until it has limit messages that are wanted. A damaged file is
// reported, and hides no other.
func (s Store) take(ctx context.Context, slots []slot, q comms.Query, wanted func(Record) bool) (messages []comms.Message, _ error) {
	bytes := 0
	for _, at := range slots {
		if len(messages) == q.Limit {
			break
		}
		if r, err := s.read(at); err != nil {
			capability.Current(ctx).Note(malformed, "%v; it was skipped, so repair or remove it", err)
		} else if wanted(r) {
			r.Body = strings.Clone(r.Body[:min(len(r.Body), q.BodyBytes())])
			messages, bytes = append(messages, r.Message), bytes+len(r.Body)
		}
		if err := capability.CheckList(len(messages), bytes); err != nil && q.To != "" { // a queue must drain all the same
			return nil, err
		}
	}
	return messages, nil
}
