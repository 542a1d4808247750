package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/identity"
)

const (
	selectHeaders  = `SELECT id, sender, recipient, sent_at, acknowledged, subject, reply_to, correlation, `
	selectMessages = selectHeaders + `body FROM messages WHERE `
	// selectStarts reads $5 bytes of each body.
	selectStarts = selectHeaders + `substr(body, 1, $5) FROM messages WHERE `
	inInbox      = `recipient = $1 AND ($2 = '' OR sender = $2) AND ($3 = '' OR reply_to = $3)`
	// selectUnread is spelled as in the index that it is meant to use.
	selectUnread = selectStarts + inInbox + ` AND NOT acknowledged ORDER BY sent_at, id LIMIT $4`
	selectNewest = selectStarts + inInbox + ` ORDER BY sent_at DESC, id DESC LIMIT $4`
)

// Messages is the native transport: a message is delivered by being stored, unless its seat is disabled.
type Messages struct {
	db     *DB
	roster identity.Roster
}

// Messages opens the native transport between the seats of a roster.
func (db *DB) Messages(roster identity.Roster) *Messages { return &Messages{db: db, roster: roster} }

// For returns the transport as one seat uses it.
func (ms *Messages) For(self comms.Address) comms.Transport { return inbox{ms, self} }

type inbox struct {
	*Messages
	self comms.Address
}

// Peers returns the operators' address, and every seat. A disabled seat's mail waits for it.
func (ms *Messages) Peers(context.Context) ([]comms.Address, error) {
	peers := []comms.Address{comms.Operator}
	for _, seat := range ms.roster.Seats() {
		if comms.ValidSeat(seat.Name) {
			peers = append(peers, comms.Address(seat.Name))
		}
	}
	return peers, nil
}

// delivery says how far a stored message has got until it is acknowledged.
func (ms *Messages) delivery(to comms.Address) comms.Delivery {
	if seat, _ := ms.roster.Seat(string(to)); seat.Disabled && to != comms.Operator {
		return comms.Queued
	}
	return comms.Delivered
}

// Send stores m, and wakes its recipient as soon as that is durable.
func (ms *Messages) Send(ctx context.Context, m comms.Message) (comms.Delivery, error) {
	if err := storable([]any{m.Subject, m.ReplyTo}); err != nil { // or it would fail its whole group
		return "", err
	}
	delivery := ms.delivery(m.To)
	if delivery == comms.Queued {
		capability.Current(ctx).Note("comms.disabled", "the seat %s is disabled, so its messages wait until an operator runs `mosaic identity seat enable %[1]s`", m.To)
	}
	return delivery, ms.db.writer.submit(ctx, job{atomic: true, run: func(tx *Tx) error {
		tx.Signal(inboxTopic(m.To))
		_, err := tx.Exec(`INSERT INTO messages (id, sender, recipient, sent_at, acknowledged, subject, reply_to, correlation, body)
			VALUES ($1, $2, $3, $4, FALSE, $5, $6, $7, $8) ON CONFLICT DO NOTHING`,
			m.ID, string(m.From), string(m.To), m.SentAt.UnixMicro(), m.Subject, m.ReplyTo, m.CorrelationID, []byte(m.Body))
		return err
	}})
}

func (ms *Messages) scan(rows *sql.Rows) (m comms.Message, err error) {
	var acknowledged bool
	err = rows.Scan(&m.ID, &m.From, &m.To, micros{&m.SentAt}, &acknowledged, &m.Subject, &m.ReplyTo, &m.CorrelationID, &m.Body)
	m.SenderTrust, m.Delivery = comms.Verified, ms.delivery(m.To)
	if acknowledged {
		m.Delivery = comms.Acknowledged
	}
	return m, err
}

// Message implements comms.Mailbox.
func (ms *Messages) Message(ctx context.Context, id string) (comms.Message, bool, error) {
	messages, err := query(ctx, ms.db, ms.scan, selectMessages+`id = $1`, id)
	if len(messages) == 0 {
		return comms.Message{}, false, err
	}
	return messages[0], true, err
}

// Inbox implements comms.Mailbox.
func (ms *Messages) Inbox(ctx context.Context, q comms.Query) ([]comms.Message, error) {
	statement := selectNewest
	if q.Unread {
		statement = selectUnread
	}
	messages, err := query(ctx, ms.db, bounded(ms.scan), statement, string(q.To), string(q.From), q.ReplyTo, q.Limit, q.BodyBytes())
	slices.SortFunc(messages, comms.Compare)
	return messages, err
}

// Acknowledge implements comms.Mailbox.
func (ms *Messages) Acknowledge(ctx context.Context, m comms.Message) error {
	_, err := ms.db.exec(ctx, `UPDATE messages SET acknowledged = TRUE WHERE id = $1`, m.ID)
	return err
}

// Refresh has nothing to do: the store is never behind.
func (*Messages) Refresh(context.Context) error { return nil }

// Flush has nothing to do: what waits for a disabled seat is in its inbox already.
func (*Messages) Flush(context.Context) {}

// Arrivals returns a channel that is closed at a seat's next message, through any replica.
func (ms *Messages) Arrivals(to comms.Address) <-chan struct{} { return ms.db.Watch(inboxTopic(to)) }

func (i inbox) Watch(ctx context.Context) func() { return comms.Until(ctx, i.Arrivals(i.self)) }

func inboxTopic(of comms.Address) string { return "inbox " + string(of) }
