package comms

import (
	"cmp"
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
)

// Peer is a seat that messages can be sent to.
type Peer struct {
	Address Address `json:"address" view:"column"`
	Seat    string  `json:"seat" view:"column"`
	// Site is empty only if this site has no name.
	Site string `json:"site" view:"column"`
	// Self marks the caller.
	Self bool `json:"self" view:"column"`
}

// PeerList lists the addresses that MessageSend accepts.
var PeerList = capability.Define(capability.Spec{
	ID: "comms.peer.list", Summary: "List the seats that you can send to",
	Description: "A seat at another site is listed once it has run a comms command, or if the topology names it.",
	Examples:    []string{"mosaic comms peer list"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, o Office, page capability.Page) (capability.List[Peer], error) {
	known := make([][]Address, len(o.Routes))
	err := o.each(ctx, func(i int, t Transport) (err error) {
		unreachable := exchange(ctx, t)
		known[i], err = o.peersOn(ctx, t)
		return cmp.Or(err, unreachable)
	})
	var peers []Peer
	for _, a := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(known...)))) {
		peers = append(peers, Peer{a, a.Seat(), a.At(o.Site).Site(), a == o.Self})
	}
	if len(peers) == 0 && err != nil {
		return capability.List[Peer]{}, err
	}
	noteStale(ctx, err)
	return capability.Paged(peers, page), nil
})
