// Package tmux delivers messages by typing into the panes of agents. A seat is the
// session with exactly its name, or the terminal in which mosaicd has started it.
//
// A message is stored first, and typed only when its pane shows an empty input of a known
// kind. It is marked unconfirmed before the first byte goes out, so whatever happens next
// it is never typed twice.
package tmux

import (
	"context"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// pollInterval is how often a waiting reader looks in its inbox.
const pollInterval = 200 * time.Millisecond

// Transport is the comms.Transport of one tmux server. It serves any seat.
type Transport struct {
	mailbox.Store
	Server Server
	// Prompts returns what a ready pane looks like. It is called only to deliver.
	Prompts func() ([]Prompt, error)
	// Paneless holds the addresses that have an inbox but no session.
	Paneless []comms.Address
	// Terminals is nil unless mosaicd starts seats here. They come before Server's sessions.
	Terminals Terminals

	// original, if set, returns the message that a queued one stands for, as it is now.
	original func(context.Context, comms.Message) (comms.Message, error)
}

var _ comms.Transport = (*Transport)(nil)

// Peers returns the sessions whose names can be addresses, and those who need none.
func (t *Transport) Peers(ctx context.Context) (peers []comms.Address, err error) {
	if peers = t.started(); len(peers) > 0 && t.Server.Socket == "" {
		return append(peers, t.Paneless...), nil
	}
	panes, err := t.Server.panes(ctx)
	for _, p := range panes {
		if comms.ValidSeat(p.session) {
			peers = append(peers, comms.Address(p.session))
		}
	}
	return append(peers, t.Paneless...), err
}

// Send stores m, and types it after the messages that are queued before it.
func (t *Transport) Send(ctx context.Context, m comms.Message) (comms.Delivery, error) {
	if err := t.enqueue(ctx, m); err != nil {
		return "", err
	}
	unlock, hitch := t.Lock(ctx, seatLock(m.To))
	if hitch == nil {
		hitch = t.drain(ctx, m.To, &m)
		unlock()
	}
	if hitch != nil {
		capability.Current(ctx).Note("tmux.held", "%s", reason(hitch))
	}
	t.flush(ctx, m.To)
	state, err := t.Delivery(context.WithoutCancel(ctx), m.ID)
	return state, capability.Unconfirmed(err)
}

// enqueue stores m, unless an earlier attempt did, or it could never be delivered as things are.
func (t *Transport) enqueue(ctx context.Context, m comms.Message) error {
	if known, err := t.Delivery(ctx, m.ID); err != nil || known != "" {
		return err
	}
	if slices.Contains(t.Paneless, m.To) {
		m.Delivery = comms.Delivered
		return t.Put(ctx, mailbox.Record{Message: m})
	}
	if _, err := t.Prompts(); err != nil {
		return err
	}
	server := t.serverOf(m.To)
	if _, err := t.paneOf(ctx, server, m.To); err != nil {
		return err
	}
	m.Delivery = comms.Queued
	return t.Put(ctx, mailbox.Record{Message: m, Source: server.socket()})
}

// Flush types what is queued into every pane that is ready and that no other call is
// serving. It notes nothing, since why another seat is not ready is no business of the caller's.
func (t *Transport) Flush(ctx context.Context) { t.flush(ctx, "") }

// Acknowledge implements comms.Mailbox. A message that is still queued is then never typed.
func (t *Transport) Acknowledge(ctx context.Context, m comms.Message) error {
	return t.Advance(ctx, comms.Acknowledged, m.ID)
}

// Refresh has nothing to do: senders write to the recipient's inbox themselves.
func (*Transport) Refresh(context.Context) error { return nil }

// Watch implements comms.Exchanger.
func (*Transport) Watch(ctx context.Context) func() {
	return func() { capability.Pause(ctx, pollInterval) }
}
