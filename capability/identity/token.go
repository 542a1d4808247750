package identity

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// TokenPrefix starts every seat's token, and no session's.
const TokenPrefix = "mosaic_seat_"

// Token lets a seat on another machine call mosaicd. Only its digest is stored.
type Token struct {
	ID        string    `json:"id" view:"column"`
	Seat      string    `json:"seat" view:"column"`
	CreatedAt time.Time `json:"createdAt" view:"column"`
	// Value is given once, when the token is made.
	Value string `json:"token,omitzero"`
}

// Tokens stores seats' tokens.
type Tokens interface {
	AddToken(ctx context.Context, value redact.Secret, token Token) error
	// Tokens returns up to limit, newest first.
	Tokens(ctx context.Context, limit int) ([]Token, error)
	// RevokeToken holds from the next call on, on every replica.
	RevokeToken(ctx context.Context, id string) (Token, bool, error)
}

// TokenDesk is what the handlers need.
type TokenDesk struct {
	Tokens Tokens
	Roster Roster
}

// TokenCreate makes a token.
var TokenCreate = capability.Define(func() capability.Spec {
	spec := administer("identity.token.create", "Make a token for a seat on another machine",
		"It is shown once. Put it in the credential that the seat's topology names.", "mosaic identity token create dev-1")
	spec.NotATool, spec.Confidential = true, true
	return spec
}(), func(ctx context.Context, d TokenDesk, in SeatInput) (Token, error) {
	if _, err := Find(d.Roster, in.Seat); err != nil {
		return Token{}, err
	}
	token := Token{ID: envelope.NewID(), Seat: in.Seat, CreatedAt: time.Now().UTC().Truncate(time.Second), Value: TokenPrefix + rand.Text()}
	return token, d.Tokens.AddToken(ctx, redact.Secret(token.Value), token)
})

// TokenList lists the tokens, without their values.
var TokenList = capability.Define(capability.Spec{
	ID: "identity.token.list", Summary: "List the tokens of remote seats", Examples: []string{"mosaic identity token list"},
	Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, d TokenDesk, in capability.Page) (capability.List[Token], error) {
	tokens, err := d.Tokens.Tokens(ctx, in.Max()+1)
	return capability.Peeked(tokens, in), err
})

// TokenInput names a token.
type TokenInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,hexadecimal" help:"The token's id, as token list shows it"`
}

// TokenRevoke ends a token.
var TokenRevoke = capability.Define(administer("identity.token.revoke", "End a token at once", "", "mosaic identity token revoke 19b5c0e2a7f3d41c8e90ab12"),
	func(ctx context.Context, d TokenDesk, in TokenInput) (Token, error) {
		token, found, err := d.Tokens.RevokeToken(ctx, in.ID)
		if err == nil && !found {
			err = envelope.Failed.New("token.not_found", "there is no such token; see `mosaic identity token list`").At("id")
		}
		return token, err
	})
