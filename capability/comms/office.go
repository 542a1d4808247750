package comms

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Office is the port of this domain: one seat's transports, and the routes to them.
type Office struct {
	// Self is the caller, and Trust says how that is known.
	Self  Address
	Trust Trust
	// Site is this site's name. It may be empty if every route is local.
	Site string
	// Routes has the keys of the topology's comms. Equal transports are used once.
	Routes map[string]Transport
	// Declared holds the peers that the topology lists, which need not have shown themselves.
	Declared []Address
}

// Operator is the address of a broker's operators, who share one inbox.
const Operator Address = "operator"

// AddressOf returns the address that an actor sends from and reads at.
func AddressOf(actor policy.Actor, trust Trust) (Address, error) {
	switch {
	case actor.Administers():
		return Operator, nil
	case actor.Kind != policy.Seat:
		return "", envelope.Denied.New("address.none", "only seats and operators have an address; make the call from a seat")
	case trust == Verified && Address(actor.Name) == Operator:
		return "", envelope.Denied.New("address.none", "the address %q is the operators' own; use a seat with another name", Operator)
	case !ValidSeat(actor.Name):
		return "", envelope.Invalid.New("address.invalid", "to exchange messages, a seat's name must be %s; check MOSAIC_SEAT", SeatRule)
	}
	return Address(actor.Name), nil
}

// route returns the transport for an address, or nil.
func (o Office) route(a Address) Transport {
	if a.Site() == "" {
		return o.Routes[registry.LocalRoute]
	}
	return cmp.Or(o.Routes["@"+a.Site()], o.Routes[registry.RemoteRoute])
}

// transports returns each transport once, the local one first.
func (o Office) transports() (all []Transport) {
	for _, key := range append([]string{registry.LocalRoute}, slices.Sorted(maps.Keys(o.Routes))...) {
		if t := o.Routes[key]; t != nil && !slices.Contains(all, t) {
			all = append(all, t)
		}
	}
	return all
}

// each runs f on every transport at once, so that one that fails hides no other. It
// notes the failures, and returns the first only if there is no success.
func (o Office) each(ctx context.Context, f func(i int, t Transport) error) error {
	transports := o.transports()
	errs := make([]error, len(transports))
	jobs := make([]func() error, len(transports))
	for i, t := range transports {
		jobs[i] = func() error { errs[i] = f(i, t); return errs[i] }
	}
	if err := capability.Together(jobs...); !slices.Contains(errs, nil) {
		return err
	}
	for _, err := range errs {
		noteStale(ctx, err)
	}
	return nil
}

func noteStale(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		capability.Current(ctx).Note("comms.stale", "this answer may be out of date: %s", envelope.Classify(err, envelope.Unavailable).Message)
	}
}

// exchange passes on what is queued on t, and takes in what is new.
func exchange(ctx context.Context, t Transport) error {
	t.Flush(ctx)
	return t.Refresh(ctx)
}

// peersOn returns the known addresses whose route is t.
func (o Office) peersOn(ctx context.Context, t Transport) ([]Address, error) {
	peers, err := t.Peers(ctx)
	return slices.DeleteFunc(slices.Concat(peers, o.Declared), func(a Address) bool { return o.route(a) != t }), err
}

// check makes sure that to is someone's address. It sends nothing.
func (o Office) check(ctx context.Context, to Address) error {
	t := o.route(to)
	if t == nil {
		return envelope.Invalid.New("address.unknown", "no route leads to the site %q; add comms.remote to topology.json, or %s", to.Site(), o.hint(ctx, to)).At("address")
	}
	known, err := o.peersOn(ctx, t)
	if err == nil && !slices.Contains(known, to) {
		if err = t.Refresh(ctx); err == nil {
			known, err = o.peersOn(ctx, t)
		}
	}
	if slices.Contains(known, to) { // even if the transport could not list everyone
		return nil
	}
	if err != nil {
		return err
	}
	return o.unknown(ctx, to)
}

// unknown is the error for an address that is nobody's. A bare name is never taken for
// a seat elsewhere, since policy has judged only the bare name.
func (o Office) unknown(ctx context.Context, to Address) error {
	namesakes := slices.DeleteFunc(o.known(ctx), func(peer string) bool { return Address(peer).Seat() != string(to) })
	if len(namesakes) > 1 {
		return envelope.Invalid.New("address.ambiguous", "%q is no seat at this site, and could mean %s; name the site", to, strings.Join(namesakes, " or ")).At("address")
	}
	return envelope.Invalid.New("address.unknown", "no peer has the address %q; %s", to, o.hint(ctx, to)).At("address")
}

func (o Office) hint(ctx context.Context, to Address) string {
	known := o.known(ctx)
	if len(known) == 0 {
		return "see `mosaic comms peer list`, which lists a seat elsewhere once it has run a comms command"
	}
	return suggest.Hint(string(to), known)
}

// known returns the peers on every transport that can tell.
func (o Office) known(ctx context.Context) (names []string) {
	for _, t := range o.transports() {
		_ = t.Refresh(ctx) // these are only suggestions
		peers, _ := o.peersOn(ctx, t)
		for _, peer := range peers {
			names = append(names, string(peer))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
