package daemon

import (
	"context"
	"net"
	"slices"

	"golang.org/x/net/netutil"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/socket"
)

func (d *Daemon) openSeat(seat identity.Seat) error {
	l, err := socket.Listen(seat.Socket)
	if err == nil {
		d.serveSeat(l, seat)
	}
	return err
}

// serveSeat makes whoever comes through l that seat. It is open to the operators, who
// start the seat's sandbox, and to the seat's own system user.
func (d *Daemon) serveSeat(l net.Listener, seat identity.Seat) {
	own, noUser := uidOf(seat.User)
	d.doors.open[seat.Name] = true
	d.serve(&door{netutil.LimitListener(l, maxConnections), func(peer net.Addr) (policy.Actor, error) {
		uid := peer.(socket.Peer).UID
		if _, operator := d.doors.operators[uid]; !operator && (noUser != nil || uid != own) {
			return stranger(peer, "your user may not use this seat's socket; a seat is given one with `mosaic identity seat create --user`")
		}
		return d.seatActor(seat.Name)
	}})
}

// openNewSeats opens the sockets of the seats that another replica has made.
func (d *Daemon) openNewSeats() {
	if !d.db.Shared() {
		return
	}
	d.doors.creating.Lock()
	defer d.doors.creating.Unlock()
	for _, seat := range d.seats.Seats() {
		if d.doors.open[seat.Name] {
			continue
		}
		if err := d.openSeat(seat); err != nil {
			d.log.Error("cannot open a seat's socket", "seat", seat.Name, "error", err)
		}
	}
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
	d.serveSeat(l, seat)
	if lanes := d.policies.Current().Lanes(); !slices.Contains(lanes, seat.Lane) && !slices.Contains(lanes, "*") {
		capability.Current(ctx).Note("seat.no_grants", "the policy grants the lane %s nothing yet; see `mosaic policy show --packaged` and `mosaic policy apply`", seat.Lane)
	}
	return seat, nil
}
