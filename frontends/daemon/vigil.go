package daemon

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
)

// vigil ends the open streams and sockets of whoever is banned, demoted or signed out.
type vigil struct {
	identify httpapi.Identify
	open     sync.Map // the context.CancelFunc of each *attendee
}

type attendee struct {
	actor policy.Actor
	// now says who the actor is by now.
	now func() (policy.Actor, error)
}

// attend implements httpapi.Door's Attend.
func (v *vigil) attend(ctx context.Context, r *http.Request) (context.Context, context.CancelFunc) {
	actor, err := v.identify(r)
	if err != nil {
		return context.WithCancel(ctx)
	}
	return v.watch(ctx, &attendee{actor, func() (policy.Actor, error) { return v.identify(r) }})
}

// attendActor is attend for work that goes on after its request, and its session, have ended.
func (d *Daemon) attendActor(ctx context.Context, actor policy.Actor) (context.Context, context.CancelFunc) {
	return d.vigil.watch(ctx, &attendee{actor, func() (policy.Actor, error) { return d.current(d.life, actor) }})
}

func (v *vigil) watch(ctx context.Context, a *attendee) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	v.open.Store(a, cancel)
	return ctx, func() { v.open.Delete(a); cancel() }
}

// sweep asks again who each attendee is. A database that is down throws nobody out.
func (v *vigil) sweep() {
	for key, cancel := range v.open.Range {
		a := key.(*attendee)
		if actor, err := a.now(); envelope.StatusOf(err) == envelope.Denied || err == nil && actor != a.actor {
			cancel.(context.CancelFunc)()
		}
	}
}

// keepVigil sweeps after every change to accounts or seats, and now and then for sessions that have expired.
func (d *Daemon) keepVigil() {
	for d.life.Err() == nil {
		accounts, seats := d.accounts.Changed(), d.seats.Changed()
		if d.db.Refresh(d.life) == nil {
			d.openNewSeats()
			d.vigil.sweep()
		}
		select {
		case <-accounts:
		case <-seats:
		case <-time.After(30 * time.Second):
		case <-d.life.Done():
		}
	}
}
