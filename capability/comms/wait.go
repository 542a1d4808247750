package comms

import (
	"cmp"
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// WaitInput says what to wait for, and for how long.
type WaitInput struct {
	Filter
	Timeout time.Duration `json:"timeout" role:"argument" default:"10m" validate:"max=24h" help:"How long to wait"`
}

// Wait implements capability.Waiter.
func (in WaitInput) Wait() time.Duration { return in.Timeout }

// MessageWait blocks until the caller has an unread message.
var MessageWait = capability.Define(capability.Spec{
	ID: "comms.message.wait", Summary: "Wait for a message, and show it",
	Description: "It returns your oldest unread message, at once if there is one. Acknowledge that one before you wait for the next.",
	Examples:    []string{"mosaic comms message wait --timeout 30m", "mosaic comms message wait --reply-to 683e4c --format json"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, o Office, in WaitInput) (Message, error) {
	q := o.query(in.Filter, true, 1)
	watching, stop := context.WithTimeout(ctx, in.Timeout)
	defer stop()
	// Watching starts before the first look, so nothing can arrive unseen between the two.
	var waits []func()
	for _, t := range o.transports() {
		waits = append(waits, t.Watch(watching))
	}
	messages, unreachable := o.inbox(ctx, q)
	if len(messages) > 0 {
		return messages[0], nil
	}
	if unreachable != nil && !envelope.Classify(unreachable, "").Retryable {
		return Message{}, unreachable
	}
	if unreachable == nil {
		if err := o.checkFilter(ctx, q); err != nil {
			return Message{}, err
		}
	}
	found := make([]Message, len(waits))
	err := o.each(ctx, func(i int, t Transport) (err error) {
		if found[i], err = await(watching, t, q, waits[i], unreachable); found[i].ID != "" {
			stop()
		}
		return err
	})
	for _, m := range found {
		if m.ID != "" {
			return m, nil
		}
	}
	return Message{}, cmp.Or[error](ctx.Err(), err, envelope.Failed.New("comms.timeout", "no message came within %s; wait again, or pass a longer --timeout", in.Timeout).Retry())
})

// await looks in t's inbox after each wait, until it finds a message or ctx ends. It
// outlasts an outage, but reports one that is not over by then.
func await(ctx context.Context, t Transport, q Query, wait func(), outage error) (Message, error) {
	for wait(); ctx.Err() == nil; wait() {
		wait = t.Watch(ctx)
		if err := exchange(ctx, t); ctx.Err() == nil {
			outage = err
		}
		messages, err := t.Inbox(ctx, q)
		if len(messages) > 0 {
			return messages[0], nil
		}
		if err != nil && ctx.Err() == nil {
			return Message{}, err
		}
	}
	return Message{}, outage
}
