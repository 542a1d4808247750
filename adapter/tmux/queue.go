package tmux

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// turn is how long one call goes on starting deliveries to one pane.
const turn = 20 * time.Second

// seatLock names the lock that makes a call the one writer to a seat's pane.
func seatLock(seat comms.Address) string { return "seat-" + string(seat) }

// flush drains every seat's queue but one. What cannot be delivered stays queued.
func (t *Transport) flush(ctx context.Context, except comms.Address) {
	waiting, _ := t.Waiting()
	var wg sync.WaitGroup
	for _, seat := range waiting {
		if seat == except {
			continue
		}
		if unlock, err := t.TryLock(ctx, seatLock(seat)); err == nil {
			wg.Go(func() {
				defer unlock()
				_ = t.drain(ctx, seat, nil)
			})
		}
	}
	wg.Wait()
}

// drain delivers a seat's queue in order, up to last if that is given, and says what
// stopped it short. It leaves what was sent to a namesake on another socket. The caller
// holds the seat's lock.
func (t *Transport) drain(ctx context.Context, seat comms.Address, last *comms.Message) error {
	server := t.serverOf(seat)
	for start := time.Now(); time.Since(start) < turn && ctx.Err() == nil; {
		next, err := t.NextQueued(ctx, server.socket(), seat)
		if err != nil || len(next) == 0 || last != nil && comms.Compare(next[0], *last) > 0 {
			return err
		}
		if err := t.deliver(ctx, server, next[0]); err != nil {
			return err
		}
	}
	return errors.New("the message waits behind earlier ones")
}

func (t *Transport) deliver(ctx context.Context, server Server, m comms.Message) (err error) {
	if t.original != nil {
		if m, err = t.original(ctx, m); err != nil {
			return err
		}
		if m.Delivery == comms.Acknowledged {
			return t.Acknowledge(ctx, m)
		}
		if m.Delivery == comms.Queued {
			return errors.New("the message is not in its recipient's reach yet")
		}
	}
	p, err := t.paneOf(ctx, server, m.To)
	if err != nil {
		return err
	}
	waits := func(why error) error {
		return fmt.Errorf("the message waits for the pane %s of %s: %s", p.target(), m.To, reason(why))
	}
	typist, err := t.typistFor(ctx, server, p)
	if err != nil {
		return waits(err)
	}
	if claimed, err := t.Move(ctx, m.ID, comms.Queued, comms.Unconfirmed); !claimed {
		return err // which is nil if it has just been acknowledged
	}
	// A caller that leaves must not strand a line in someone's input.
	ctx = context.WithoutCancel(ctx)
	switch err = typist.submit(ctx, newLine(m)); {
	case err == nil:
		return t.Advance(ctx, comms.Delivered, m.ID)
	case errors.Is(err, errRefused):
		_, moveErr := t.Move(ctx, m.ID, comms.Unconfirmed, comms.Queued)
		return errors.Join(waits(err), moveErr)
	}
	return fmt.Errorf("the message %s may be a draft in the pane %s of %s: %s", m.ID, p.target(), m.To, reason(err))
}

// reason returns an error's words, without any verdict.
func reason(err error) string { return envelope.Classify(err, "").Message }
