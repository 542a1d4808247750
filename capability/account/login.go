package account

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Keychain is the caller's own side of a session.
type Keychain interface {
	// LogIn signs in at a gateway, keeps the token, and points the topology there.
	LogIn(ctx context.Context, in LoginInput) (User, error)
	// LogOut ends the session that LogIn opened, and forgets its token.
	LogOut(ctx context.Context) error
}

// LoginInput says where and as whom to sign in.
type LoginInput struct {
	URL      string        `json:"url" role:"target,positional" validate:"required" help:"The gateway's URL"`
	Email    string        `json:"email" role:"argument" validate:"required,email" prompt:"Email" help:"Your email address"`
	Password redact.Secret `json:"password" role:"input" validate:"required" prompt:"Password" help:"Your password"`
	Force    bool          `json:"force" role:"argument" help:"Replace the broker that your topology names now"`
}

// Canonicalize refuses a URL on which the password would travel in the clear.
func (in *LoginInput) Canonicalize() error {
	if in.URL = strings.TrimSuffix(in.URL, "/"); !registry.Confidential(in.URL) {
		return capability.Field{Name: "url"}.Invalid("must be an https URL, or an http one on this machine")
	}
	return nil
}

// LogIn makes the command line act as a user of a gateway.
var LogIn = capability.Define(capability.Spec{
	ID: "login", Summary: "Sign in to a gateway, and send every command there",
	Description: "It keeps the session's token with your credentials, and puts your topology in broker mode.",
	Examples:    []string{"mosaic login https://mosaic.example.test --email ada@example.test"},
	Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative, Access: policy.Anyone, Place: capability.OnSeat, NotATool: true,
}, func(ctx context.Context, keychain Keychain, in LoginInput) (User, error) {
	return keychain.LogIn(ctx, in)
})

// LogOut undoes LogIn, but for the topology: broker mode never falls back.
var LogOut = capability.Define(capability.Spec{
	ID: "logout", Summary: "End the session that login opened", Examples: []string{"mosaic logout"},
	Description: "Commands then fail until you sign in again, or change your topology.",
	Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative, Access: policy.Anyone, Place: capability.OnSeat, NotATool: true,
}, func(ctx context.Context, keychain Keychain, _ capability.None) (Done, error) {
	return Done{true}, keychain.LogOut(ctx)
})
