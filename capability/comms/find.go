package comms

import (
	"cmp"
	"context"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// held is a message with the transport that holds it.
type held struct {
	Message
	on Transport
}

// stored returns a message that the caller sent or received, if one is here already.
func (o Office) stored(ctx context.Context, id string) (*held, error) {
	for _, t := range o.transports() {
		m, found, err := t.Message(ctx, id)
		if err != nil || found && (m.From == o.Self || m.To == o.Self) {
			return &held{m, t}, err
		}
	}
	return nil, nil
}

// find is stored, but looks further before it gives up. Another seat's message gets
// the same answer as one that does not exist.
func (o Office) find(ctx context.Context, field, id string) (held, error) {
	m, err := o.stored(ctx, id)
	var unreachable error
	if m == nil {
		for _, t := range o.transports() {
			unreachable = cmp.Or(unreachable, t.Refresh(ctx))
		}
		m, err = o.stored(ctx, id)
	}
	switch {
	case m != nil:
		return *m, err
	case unreachable != nil:
		return held{}, unreachable
	}
	next := "see `mosaic comms message list`"
	if o.Trust == Asserted {
		next += ", or set MOSAIC_SEAT if you are another seat"
	}
	return held{}, envelope.Failed.New("message.not_found", "%s has neither sent nor received a message %s; %s", o.Self, id, next).At(field)
}

// current is find, with the message's delivery brought up to date where that is possible.
func (o Office) current(ctx context.Context, id string) (Message, error) {
	o.flush(ctx, nil)
	m, err := o.find(ctx, "id", id)
	// Only the sender can have anything left to learn.
	if err != nil || m.Delivery == Acknowledged || m.To == o.Self {
		return m.Message, err
	}
	noteStale(ctx, m.on.Refresh(ctx))
	fresh, _, err := m.on.Message(ctx, id)
	return fresh, err
}

// flush passes on what is queued on every transport but one.
func (o Office) flush(ctx context.Context, except Transport) {
	_ = o.each(ctx, func(_ int, t Transport) error {
		if t != except {
			t.Flush(ctx)
		}
		return nil
	})
}
