package daemon

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/user"
	"slices"
	"strconv"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/socket"
)

// uidOf returns the uid of a system user, given by name or by number.
func uidOf(name string) (int, error) {
	if account, err := user.Lookup(name); err == nil {
		name = account.Uid
	}
	uid, err := strconv.ParseUint(name, 10, 32)
	if err != nil {
		return 0, fmt.Errorf("this machine has no user %q; give a name from /etc/passwd, or a numeric uid", name)
	}
	return int(uid), nil
}

func operatorsByUID(names []string) (map[int]string, error) {
	operators := map[int]string{}
	for _, name := range append(slices.Clip(names), strconv.Itoa(os.Geteuid())) {
		uid, err := uidOf(name)
		if err != nil {
			return nil, fmt.Errorf("--operator: %w", err)
		}
		operators[uid] = socket.Peer{UID: uid}.String()
		if account, err := user.LookupId(strconv.Itoa(uid)); err == nil {
			operators[uid] = account.Username
		}
	}
	return operators, nil
}

func stranger(peer net.Addr, message string) (policy.Actor, error) {
	return policy.Actor{Kind: policy.Anonymous, Name: peer.String()}, envelope.Denied.New("identity.stranger", "%s", message)
}

func (ds *doors) operator(peer net.Addr) (policy.Actor, error) {
	name, ok := ds.operators[peer.(socket.Peer).UID]
	if !ok {
		return stranger(peer, "your user is no operator of this mosaicd; it can be made one with --operator")
	}
	return policy.Actor{Kind: policy.Operator, Name: name}, nil
}

// seatDoor makes whoever comes through l that seat. It is open to the operators, who
// start the seat's sandbox, and to the seat's own system user.
func (d *Daemon) seatDoor(l net.Listener, seat identity.Seat) *door {
	own, noUser := uidOf(seat.User)
	return &door{Listener: l, identify: func(peer net.Addr) (policy.Actor, error) {
		uid := peer.(socket.Peer).UID
		if _, operator := d.doors.operators[uid]; !operator && (noUser != nil || uid != own) {
			return stranger(peer, "your user may not use this seat's socket; a seat is given one with `mosaic identity seat create --user`")
		}
		current, _ := d.seats.Seat(seat.Name)
		if current.Disabled {
			return current.Actor(), envelope.Denied.New("identity.disabled", "the seat %s is disabled; an operator can enable it", seat.Name)
		}
		return current.Actor(), nil
	}}
}

// office is the identity.Office that also opens a new seat's socket.
type office struct {
	*seats
	daemon *Daemon
}

// seats lets office embed the store, whose method has the type's own name.
type seats = store.Seats

func (o office) Create(ctx context.Context, seat identity.Seat) (identity.Seat, error) {
	d := o.daemon
	if _, err := uidOf(seat.User); seat.User != "" && err != nil {
		return seat, envelope.Invalid.New("input.invalid", "%w", err).At("user")
	}
	d.doors.creating.Lock()
	defer d.doors.creating.Unlock()
	if _, taken := o.Seat(seat.Name); taken {
		return o.seats.Create(ctx, seat) // which refuses, and leaves its socket alone
	}
	l, err := socket.Listen(d.State.SeatSocket(seat.Name))
	if err != nil {
		return seat, envelope.Unavailable.New("seat.no_socket", "cannot open the seat's socket: %w", err)
	}
	if seat, err = o.seats.Create(ctx, seat); err != nil {
		_ = l.Close()
		return seat, err
	}
	d.serve(d.seatDoor(l, seat))
	if lanes := d.policies.Current().Lanes(); !slices.Contains(lanes, seat.Lane) && !slices.Contains(lanes, "*") {
		capability.Current(ctx).Note("seat.no_grants", "the policy grants the lane %s nothing yet; see `mosaic policy show --packaged` and `mosaic policy apply`", seat.Lane)
	}
	return seat, nil
}
