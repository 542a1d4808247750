package identity

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// SeatInput names a seat.
type SeatInput struct {
	Seat string `json:"seat" role:"target,positional" validate:"required" help:"The seat's name"`
}

// LaneInput names a seat and its lane.
type LaneInput struct {
	SeatInput
	Lane string `json:"lane" role:"argument" validate:"required" help:"The lane whose grants it has, such as implementer"`
}

// Canonicalize checks both names.
func (in *LaneInput) Canonicalize() error {
	return envelope.Join(checkName("seat", in.Seat), checkName("lane", in.Lane))
}

func checkName(field, name string) error {
	if policy.ValidName(name) {
		return nil
	}
	return capability.Field{Name: field}.Invalid("must be " + policy.NameRule)
}

// CreateInput describes a new seat.
type CreateInput struct {
	LaneInput
	User string `json:"user" role:"argument" validate:"max=64" help:"A system user who may use its socket without being an operator"`
}

func administer(id, summary, description, example string) capability.Spec {
	return capability.Spec{
		ID: id, Summary: summary, Description: description, Examples: []string{example},
		Effect: capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators,
	}
}

// SeatCreate makes a seat.
var SeatCreate = capability.Define(administer("identity.seat.create", "Create a seat and its socket",
	"Give the agent the socket's folder and a topology that names the socket. What it may do follows from its lane in the policy.",
	"mosaic identity seat create dev-1 --lane implementer",
), func(ctx context.Context, office Office, in CreateInput) (Seat, error) {
	return office.Create(ctx, Seat{Name: in.Seat, Lane: in.Lane, User: in.User, CreatedAt: time.Now().UTC().Truncate(time.Second)})
})

// SeatUpdate moves a seat to another lane.
var SeatUpdate = capability.Define(administer("identity.seat.update", "Move a seat to another lane", "",
	"mosaic identity seat update dev-1 --lane reviewer",
), func(ctx context.Context, office Office, in LaneInput) (Seat, error) {
	return office.Change(ctx, in.Seat, func(s *Seat) { s.Lane = in.Lane })
})

// SeatDisable shuts a seat out.
var SeatDisable = capability.Define(administer("identity.seat.disable", "Deny a seat everything, from its next call on",
	"Its history, keys and secrets are kept.", "mosaic identity seat disable dev-1",
), setDisabled(true))

// SeatEnable lets a disabled seat back in.
var SeatEnable = capability.Define(administer("identity.seat.enable", "Let a disabled seat work again", "",
	"mosaic identity seat enable dev-1",
), setDisabled(false))

func setDisabled(disabled bool) func(context.Context, Office, SeatInput) (Seat, error) {
	return func(ctx context.Context, office Office, in SeatInput) (Seat, error) {
		return office.Change(ctx, in.Seat, func(s *Seat) { s.Disabled = disabled })
	}
}

// SeatList lists the seats.
var SeatList = capability.Define(capability.Spec{
	ID: "identity.seat.list", Summary: "List the seats", Examples: []string{"mosaic identity seat list --all"},
	Effect: capability.Read, Access: policy.Operators,
}, func(_ context.Context, roster Roster, in capability.Page) (capability.List[Seat], error) {
	return capability.Paged(roster.Seats(), in), nil
})

// SeatView shows one seat.
var SeatView = capability.Define(capability.Spec{
	ID: "identity.seat.view", Summary: "Show a seat", Examples: []string{"mosaic identity seat view dev-1"},
	Effect: capability.Read, Access: policy.Operators,
}, func(_ context.Context, roster Roster, in SeatInput) (Seat, error) { return Find(roster, in.Seat) })
