package daemon

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/user"
	"slices"
	"strconv"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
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

// identify says who made a request, as things stand on all replicas now.
func (d *Daemon) identify(r *http.Request) (policy.Actor, error) {
	ctx := d.life
	if d.db.Shared() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
	}
	if err := d.db.Refresh(ctx); err != nil {
		return policy.Actor{Kind: policy.Anonymous, Name: "unknown"}, err
	}
	if v := visitOf(r); v.identify != nil {
		return v.identify(v.peer)
	}
	return d.bearer(ctx, r)
}

func (d *Daemon) seatActor(name string) (policy.Actor, error) {
	seat, _ := d.seats.Seat(name)
	if seat.Disabled {
		return seat.Actor(), envelope.Denied.New("identity.disabled", "the seat %s is disabled; an operator can enable it", name)
	}
	return seat.Actor(), nil
}
