package comms

import (
	"context"
	"math"
)

// Transport carries messages, on behalf of one seat. Addresses are as this site writes
// them, and every error carries a verdict.
type Transport interface {
	Courier
	Mailbox
	Exchanger
}

// Courier takes messages to their recipients.
type Courier interface {
	// Peers returns the addresses that the transport knew of at its last Refresh, or since.
	Peers(ctx context.Context) ([]Address, error)
	// Send takes m as far as it can go now, and says how far that is. However often it
	// is called with one id, the recipient gets the message at most once. It returns
	// Unavailable, Failed or Invalid only if the message has gone nowhere.
	Send(ctx context.Context, m Message) (Delivery, error)
}

// Mailbox holds the messages that this site has sent or received.
type Mailbox interface {
	// Message returns any seat's message. The caller decides who may see it.
	Message(ctx context.Context, id string) (m Message, found bool, err error)
	// Inbox returns the messages that q selects, oldest first.
	Inbox(ctx context.Context, q Query) ([]Message, error)
	// Acknowledge marks m as read, durably, and lets its sender know. It may be repeated.
	Acknowledge(ctx context.Context, m Message) error
}

// Exchanger keeps a Mailbox in step with the world.
type Exchanger interface {
	// Refresh takes in what others have sent. It sends nothing.
	Refresh(ctx context.Context) error
	// Flush passes on what is queued, and makes the seat known to its peers. What it
	// cannot pass on stays queued, and the reason is a note on the call.
	Flush(ctx context.Context)
	// Watch starts to watch for mail. The function that it returns blocks until some may
	// have come since, or until ctx ends.
	Watch(ctx context.Context) (wait func())
}

// Query selects messages from one inbox. An empty From or ReplyTo matches any.
type Query struct {
	To, From Address
	ReplyTo  string
	// Unread leaves out what is acknowledged.
	Unread bool
	// Limit keeps the oldest of unread messages, and otherwise the newest.
	Limit int
	// Brief says that only the start of each body is wanted, which may end within a character.
	Brief bool
}

// BodyBytes returns how much of each body is wanted.
func (q Query) BodyBytes() int {
	if q.Brief {
		return 512
	}
	return math.MaxInt32
}

// Matches reports whether q selects m, apart from its limit.
func (q Query) Matches(m Message) bool {
	return m.To == q.To && (q.From == "" || m.From == q.From) && (q.ReplyTo == "" || m.ReplyTo == q.ReplyTo) &&
		(!q.Unread || m.Delivery != Acknowledged)
}

// Keep applies q's limit to messages that are in order.
func (q Query) Keep(messages []Message) []Message {
	if q.Unread {
		return messages[:min(len(messages), q.Limit)]
	}
	return messages[max(len(messages)-q.Limit, 0):]
}

// Until returns a function that blocks until event is closed or ctx ends.
func Until(ctx context.Context, event <-chan struct{}) func() {
	return func() {
		select {
		case <-ctx.Done():
		case <-event:
		}
	}
}
