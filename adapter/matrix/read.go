package matrix

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// longPoll is how long the homeserver is asked to hold a waiting reader's request.
const longPoll = reach / 2

// session is the caller in the room.
type session struct {
	client
	cursor
	path string // of the cursor
}

// open resolves the caller's token, and joins the room if this token is new here.
func (t *Transport) open(ctx context.Context) (s session, err error) {
	token, err := t.Token(ctx)
	if err != nil {
		return session{}, err
	}
	s.client = client{t.HTTP, t.URL, token}
	s.path = filepath.Join(t.Dir, "cursors", strings.TrimPrefix(envelope.Digest(token.Reveal()), "sha256:")[:16])
	if mailbox.Load(s.path, &s.cursor) != nil {
		s.Room, err = s.join(ctx, t.Room)
	}
	return s, err
}

// Refresh implements comms.Exchanger. Calls need not take turns: one that saves an older
// cursor only makes the next read some events again.
func (t *Transport) Refresh(ctx context.Context) error {
	_, err := t.refresh(ctx)
	return err
}

func (t *Transport) refresh(ctx context.Context) (session, error) {
	s, err := t.open(ctx)
	if err != nil {
		return s, err
	}
	events, next, err := s.after(ctx, s.cursor)
	var batch mailbox.Batch
	for i := 0; i < len(events) && err == nil; i++ {
		if err = t.sort(ctx, s, events[i], &batch); envelope.StatusOf(err) == "" {
			batch.Problem("the Matrix event "+strconv.Quote(events[i].ID), err.Error()+"; it was skipped")
			err = nil
		}
	}
	if err == nil {
		err = t.Import(ctx, batch)
	}
	if err == nil && next != s.cursor {
		err = mailbox.Save(s.path, next)
	}
	return s, err
}

// sort adds an event to a batch. An error without a verdict is the event's own fault.
func (t *Transport) sort(ctx context.Context, s session, e event, batch *mailbox.Batch) error {
	p, err := e.payload()
	switch {
	case p == nil:
		return err
	case e.Type == ackEvent:
		batch.Acks = append(batch.Acks, mailbox.Ack{ID: p.ID})
	case e.Type == seatEvent:
		batch.Peers = append(batch.Peers, p.From.Within(t.Site))
	case e.Type == messageEvent:
		batch.Peers = append(batch.Peers, p.From.Within(t.Site))
		if p.To.Site() != t.Site && p.From.Site() != t.Site {
			return nil
		}
		m, err := t.assemble(ctx, s, p)
		if err != nil {
			return err
		}
		batch.Records = append(batch.Records, mailbox.Record{Message: m})
	}
	return nil
}

// assemble returns the message that p describes, with all its parts.
func (t *Transport) assemble(ctx context.Context, s session, p *payload) (comms.Message, error) {
	if m, found, _ := t.Message(ctx, p.ID); found {
		return m, nil
	}
	var body []byte
	for _, id := range p.Parts {
		var e event
		err := s.get(ctx, roomPath(s.Room)+"/event/"+url.PathEscape(id), nil, &e)
		if envelope.StatusOf(err) == envelope.Unavailable {
			return comms.Message{}, err
		}
		part, _ := e.payload()
		if part == nil {
			return comms.Message{}, errors.New("names a part that cannot be read")
		}
		body = append(body, part.Text...)
	}
	if body = append(body, p.Text...); len(body) > capability.MaxText || !utf8.Valid(body) {
		return comms.Message{}, errors.New("has a text that is too large, or is not UTF-8")
	}
	h := comms.Header{ID: p.ID, From: p.From, To: p.To, SentAt: p.SentAt, Subject: p.Subject, ReplyTo: p.ReplyTo, CorrelationID: p.CorrelationID}
	return comms.Message{Header: h.ReceivedAt(t.Site), Body: string(body)}, nil
}

// Watch has the homeserver hold a request until the room has news.
func (t *Transport) Watch(ctx context.Context) func() {
	s, err := t.open(ctx)
	return func() {
		pause := 20 * time.Millisecond // a homeserver may answer early, with nothing
		if err == nil {
			_, err = s.sync(ctx, s.cursor, longPoll)
		}
		if err != nil {
			pause = 2 * time.Second
		}
		capability.Pause(ctx, pause)
	}
}
