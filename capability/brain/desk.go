package brain

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Fleet is the audience of what operators and seats make. Every seat with a grant sees it.
const Fleet = "fleet"

// Local stands for mosaicd's own site, in calls and in a policy. It is also the name of
// that site if the topology gives none.
const Local = "local"

// DispatchID is the capability whose grant lets an actor have a site's workers run commands.
const DispatchID = "coord.task.dispatch"

// Desk is the port of this package and of coord: the records, as one actor may use them.
type Desk struct {
	Store  Store
	Actor  policy.Actor
	Policy *policy.Policy
	// OwnSite returns the topology's name for this site, if it has one.
	OwnSite func() (string, error)
	// ByAgent says that the gateway's agent makes the call, which text that it has read can steer.
	ByAgent bool
}

// Session is a Desk's view of the records at one time.
type Session struct {
	Book
	Desk
	Now time.Time
}

func (d Desk) session(book Book) Session {
	return Session{book, d, time.Now().UTC().Truncate(time.Microsecond)}
}

// Read returns a session that only reads.
func (d Desk) Read(ctx context.Context) Session { return d.session(d.Store.Read(ctx)) }

// Write runs change as one transaction, and returns its result.
func Write[T any](ctx context.Context, d Desk, change func(Session) (T, error)) (T, error) {
	var result, none T
	err := d.Store.Write(ctx, func(book Book) (err error) {
		result, err = change(d.session(book))
		return err
	})
	if err != nil { // change may still be running
		return none, err
	}
	return result, nil
}

// Creation is a write that makes something under a new id.
type Creation[T any] struct {
	Name string
	// Check, if set, refuses what it can without writing, and so also in a dry run.
	Check func(Session) error
	Make  func(s Session, id string) (T, error)
	// Find returns what Make made, or ErrMissing.
	Find func(s Session, id string) (T, error)
}

// Once makes the thing once, however often the call is repeated under its key.
func (c Creation[T]) Once(ctx context.Context, w *capability.Write, d Desk) (T, error) {
	first := false
	return capability.Once(ctx, w, capability.Step[string, T]{
		Name: c.Name,
		Prepare: func(ctx context.Context) (_ string, err error) {
			if first = true; c.Check != nil {
				err = c.Check(d.Read(ctx))
			}
			return envelope.NewID(), err
		},
		Send: func(ctx context.Context, id string) (T, error) {
			return Write(ctx, d, func(s Session) (T, error) {
				if !first {
					if made, err := c.Find(s, id); !errors.Is(err, ErrMissing) {
						return made, err
					}
				}
				return c.Make(s, id)
			})
		},
		Find: func(ctx context.Context, id string) ([]T, error) {
			made, err := c.Find(d.Read(ctx), id)
			if errors.Is(err, ErrMissing) {
				return nil, nil
			}
			return []T{made}, err
		},
	})
}

// Site returns the name of a site that may be given as "" or Local.
func (d Desk) Site(given string) (string, error) {
	if given != "" && given != Local {
		return given, nil
	}
	own, err := d.OwnSite()
	return cmp.Or(own, Local), err
}

// Ask puts a question about another capability to the policy.
func (d Desk) Ask(id string, access policy.Access, target map[string]string) policy.Decision {
	return d.Policy.Decide(policy.Query{Actor: d.Actor, Capability: id, Access: access, Target: target})
}

// AskAt is Ask about a site. A rule may call mosaicd's own site by its name or Local: a grant
// of either allows, and a deny of either wins.
func (d Desk) AskAt(id, site string) policy.Decision {
	named := d.Ask(id, policy.Granted, map[string]string{"site": site})
	if d.Actor.Administers() || site == Local {
		return named
	}
	if own, err := d.Site(Local); err != nil || own != site {
		return named
	}
	local := d.Ask(id, policy.Granted, map[string]string{"site": Local})
	if byDeny := !named.Allowed && named.Rule != ""; byDeny || local.Rule == "" || named.NeedsApproval && local.Allowed {
		return named
	}
	return local
}

// MayDispatch refuses an actor who may not, by this call, decide what a site's workers run.
func (d Desk) MayDispatch(site string) error {
	switch decision := d.AskAt(DispatchID, site); {
	case d.ByAgent && d.Actor.Administers():
		return envelope.Denied.New("policy.denied", "this decides what workers run, which an admin's agent never does; create the task with hold, for the admin to run `mosaic coord task dispatch`")
	case !decision.Allowed:
		return envelope.Denied.New("policy.denied", "this decides what workers at the site %q run, and %s; ask an operator for that grant", site, decision.Reason)
	case decision.NeedsApproval:
		return envelope.Denied.New("policy.denied", "your dispatches need a person's approval; create the task with --hold, and then run `mosaic coord task dispatch`")
	}
	return nil
}
