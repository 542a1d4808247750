// Package identity defines seats, and the capabilities that manage them.
package identity

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

// Seat is an agent's identity. Whoever reaches its socket is that seat.
type Seat struct {
	Name     string `json:"name" view:"column"`
	Lane     string `json:"lane" view:"column"`
	Disabled bool   `json:"disabled" view:"column"`
	// User is a system user who may use the socket, besides the operators.
	User      string    `json:"user,omitzero"`
	Socket    string    `json:"socket" view:"flex"`
	CreatedAt time.Time `json:"createdAt"`
}

// Actor returns the seat as policy sees it.
func (s Seat) Actor() policy.Actor {
	return policy.Actor{Kind: policy.Seat, Name: s.Name, Lane: s.Lane}
}

// Roster reads the seats.
type Roster interface {
	Seat(name string) (Seat, bool)
	// Seats returns them all, sorted by name.
	Seats() []Seat
}

// Office changes the seats. A change holds from the next call on.
type Office interface {
	Roster
	// Create stores a seat and opens its socket.
	Create(ctx context.Context, seat Seat) (Seat, error)
	// Change applies change to a seat that exists.
	Change(ctx context.Context, name string, change func(*Seat)) (Seat, error)
}

// Find returns the seat that a caller named in the field "seat".
func Find(roster Roster, name string) (Seat, error) {
	if seat, ok := roster.Seat(name); ok {
		return seat, nil
	}
	var names []string
	for _, seat := range roster.Seats() {
		names = append(names, seat.Name)
	}
	return Seat{}, envelope.Invalid.New("seat.unknown", "no seat is named %.40q; %s", name, suggest.Hint(name, names)).At("seat")
}

// Whoami reports who the caller is.
var Whoami = capability.Define(capability.Spec{
	ID: "identity.whoami", Summary: "Show who you are",
	Description: "Through mosaicd the answer comes from your connection. In local mode it is only what MOSAIC_SEAT and MOSAIC_LANE say.",
	Examples:    []string{"mosaic identity whoami"},
	Effect:      capability.Read, Access: policy.Anyone,
}, func(ctx context.Context, _, _ capability.None) (policy.Actor, error) {
	return capability.Current(ctx).Actor, nil
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"identity": "See who you are, and manage seats", "identity seat": "Manage the agents' identities", "identity token": "Let seats on other machines in"},
	Capabilities: []capability.Entry{Whoami, SeatCreate, SeatList, SeatView, SeatUpdate, SeatDisable, SeatEnable, TokenCreate, TokenList, TokenRevoke},
}
