// Package matrix carries messages through one Matrix room that sites share.
//
// A homeserver's transaction ids do not make a repeated send safe: Dendrite forgets them
// when it restarts. So a message is stored as unconfirmed before it goes out, is never
// sent while that record stands, and is confirmed by the reply or by finding its id in
// the room.
package matrix

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// settle is how long a homeserver gets to show readers an event that it has accepted.
const settle = 2 * time.Second

// Transport is the comms.Transport of one room, for one seat.
type Transport struct {
	mailbox.Store
	HTTP *httpx.Client
	// URL is the homeserver, and Room the room's id or alias.
	URL, Room string
	// Site is this site's name, and Self the seat that Flush makes known.
	Site string
	Self comms.Address
	// Token returns the seat's access token. It is called only to reach the homeserver.
	Token func(context.Context) (redact.Secret, error)
}

var _ comms.Transport = (*Transport)(nil)

// Send posts m to the room, unless an earlier attempt may have.
func (t *Transport) Send(ctx context.Context, m comms.Message) (comms.Delivery, error) {
	s, unreachable := t.refresh(ctx)
	if known, err := t.Delivery(ctx, m.ID); err != nil || known != "" {
		return known, err
	}
	if unreachable != nil {
		return "", unreachable
	}
	parts, end, err := s.sendParts(ctx, []byte(m.Body))
	if err != nil {
		return "", err
	}
	m.Delivery = comms.Unconfirmed
	if err := t.Put(ctx, mailbox.Record{Message: m}); err != nil {
		return "", err
	}
	err = t.post(ctx, s, messageEvent, messageContent(m, t.Site, parts, end), t.reached(ctx, m.ID, comms.Delivered))
	ctx = context.WithoutCancel(ctx)
	switch envelope.StatusOf(err) {
	case envelope.Succeeded:
		return comms.Delivered, capability.Unconfirmed(t.Advance(ctx, comms.Delivered, m.ID))
	case envelope.Unavailable, envelope.Failed, envelope.Invalid: // it went nowhere
		_, _ = t.Move(ctx, m.ID, comms.Unconfirmed, "")
	}
	return "", err
}

// sendParts sends all of a long body but its end. Parts mean nothing until a message
// names them, so after any failure here the message has gone nowhere.
func (s session) sendParts(ctx context.Context, body []byte) (parts []string, end []byte, err error) {
	for ; len(body) > partSize; body = body[partSize:] {
		id, err := s.send(ctx, s.Room, partEvent, wrap(payload{Text: body[:partSize]}))
		if err != nil {
			return nil, nil, envelope.Unavailable.New("matrix.incomplete", "the message was not sent, because a part of it failed: %s", envelope.Classify(err, "").Message).Retry()
		}
		parts = append(parts, id)
	}
	return parts, body, nil
}

// post sends an event, and then reads the room until seen says that the event is in it.
// That only spares a prompt reader a miss: the reply has confirmed it already.
func (t *Transport) post(ctx context.Context, s session, kind string, c content, seen func() bool) error {
	if _, err := s.send(ctx, s.Room, kind, c); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, settle)
	defer cancel()
	for pause := 5 * time.Millisecond; capability.Pause(ctx, pause); pause *= 2 {
		if seen() || t.Refresh(ctx) != nil || seen() {
			break
		}
	}
	return nil
}

// reached returns a test of whether a message has got as far as a state.
func (t *Transport) reached(ctx context.Context, id string, state comms.Delivery) func() bool {
	return func() bool {
		now, _ := t.Delivery(ctx, id)
		return !now.Before(state)
	}
}

// Acknowledge tells the room that m was read.
func (t *Transport) Acknowledge(ctx context.Context, m comms.Message) error {
	s, err := t.open(ctx)
	if err == nil {
		err = t.post(ctx, s, ackEvent, wrap(payload{ID: m.ID, From: t.Self.At(t.Site)}), t.reached(ctx, m.ID, comms.Acknowledged))
	}
	if err != nil {
		return err
	}
	return capability.Unconfirmed(t.Advance(ctx, comms.Acknowledged, m.ID))
}

// Flush announces the seat, if the room does not know it. Nothing is ever queued here.
// A failure is not noted, since the next Refresh reports the same.
func (t *Transport) Flush(ctx context.Context) {
	known := func() bool { return t.Knows(t.Self) }
	if t.Self == "" || known() {
		return
	}
	if s, err := t.refresh(ctx); err == nil && !known() && t.post(ctx, s, seatEvent, wrap(payload{From: t.Self.At(t.Site)}), known) == nil {
		_ = t.Meet(t.Self)
	}
}
