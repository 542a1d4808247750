package coord

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	// sweepBatch is the most tasks that one transaction of a sweep changes.
	sweepBatch = 200
	// resendAfter is the pause before an escalation that could not be sent is tried again.
	resendAfter = 15 * time.Second
)

// Upkeep does what is due in a store. All that it knows is in the tasks, so any number of
// processes may do it, at any time and any number of times.
type Upkeep struct {
	Store brain.Store
	// Post sends the escalations.
	Post capability.Invoker
}

func (u Upkeep) desk() brain.Desk {
	return brain.Desk{Store: u.Store, Actor: policy.Actor{Kind: policy.Operator, Name: "mosaicd"}}
}

// Next returns when something is next due, or the zero time.
func (u Upkeep) Next(ctx context.Context) (time.Time, error) {
	tasks, err := u.Store.Read(ctx).Due(time.Now().AddDate(1, 0, 0), 1)
	if len(tasks) == 0 {
		return time.Time{}, err
	}
	return tasks[0].DueAt, err
}

// Run ends the leases that have run out and the back-offs that are over, and sends escalations.
func (u Upkeep) Run(ctx context.Context) error {
	var problems []error
	for {
		swept, err := brain.Write(ctx, u.desk(), sweep)
		for _, t := range swept {
			if t.Status == macp.Escalated {
				problems = append(problems, u.notify(ctx, t))
			}
		}
		if err != nil || len(swept) < sweepBatch {
			return errors.Join(append(problems, err)...)
		}
	}
}

// sweep returns the tasks that were due. An escalated one stays due, but for later.
func sweep(s brain.Session) (swept []brain.Task, err error) {
	due, err := s.Due(s.Now, sweepBatch)
	for i := 0; i < len(due) && err == nil; i++ {
		var t brain.Task
		if t, err = s.Tasks().Get(due[i].ID); err != nil { // an earlier one may be its dependency
			break
		}
		switch {
		case t.Lease != nil:
			err = requeue(s, &t, "the lease ran out")
		case t.Status == macp.Escalated:
			t.DueAt = s.Now.Add(resendAfter)
			err = s.Tasks().Put(t)
		default:
			t.DueAt = time.Time{}
			err = s.Save(&t)
		}
		swept = append(swept, t)
	}
	return swept, err
}

// notify tells the seat that dispatched a task, or else the operators, that it is escalated.
// The key makes it one message, however often it is sent.
func (u Upkeep) notify(ctx context.Context, t brain.Task) error {
	message := comms.SendInput{Address: comms.Operator, Subject: "Escalated: " + t.ID, Body: capability.Private(fmt.Sprintf(
		"The task %s is escalated. Its last attempt gave this reason: %q\n\nSee it with `mosaic brain task view %[1]s`.\nTry it again with `mosaic brain task update %[1]s --status pending`.\n", t.ID, t.Reason))}
	if seat, ok := strings.CutPrefix(t.DispatchedBy, string(policy.Seat)+":"); ok && comms.ValidSeat(seat) {
		message.Address = comms.Address(seat)
	}
	key := "escalation-" + envelope.Digest(fmt.Sprint(t.ID, t.CreatedAt.UnixMicro(), t.Claims))
	if _, err := comms.MessageSend.Call(ctx, u.Post, message, capability.WithKey(key), capability.WithCorrelationID("mosaicd-escalation")); err != nil {
		return fmt.Errorf("the escalation of %s: %w", t.ID, err)
	}
	return u.Store.Write(ctx, func(book brain.Book) error {
		now, err := book.Tasks().Get(t.ID)
		if dealtWith := now.Status != macp.Escalated || now.Claims != t.Claims; errors.Is(err, brain.ErrMissing) || err == nil && dealtWith {
			return nil
		} else if err != nil {
			return err
		}
		now.DueAt = time.Time{}
		return book.Tasks().Put(now)
	})
}
