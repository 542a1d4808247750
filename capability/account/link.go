package account

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// Purpose says what a link is good for.
type Purpose string

// The purposes.
const (
	ToVerify Purpose = "verify"
	ToReset  Purpose = "reset"
	// ToSetUp makes the first admin, and belongs to no user.
	ToSetUp Purpose = "setup"
)

// LinkLife is how long a link lasts.
const LinkLife = 24 * time.Hour

// path returns where in the gateway a link leads.
func (p Purpose) path() string {
	return map[Purpose]string{ToVerify: "/api/auth/verify-email", ToReset: "/reset-password", ToSetUp: "/setup"}[p]
}

// Link is a permission that can be used once.
type Link struct {
	Purpose   Purpose   `json:"purpose"`
	UserID    string    `json:"userId"`
	ExpiresAt time.Time `json:"expiresAt"`
	// URL is given once, when the link is made.
	URL string `json:"url"`
}

// NewLink makes a link, which replaces the user's earlier one for that purpose.
func (d Desk) NewLink(ctx context.Context, purpose Purpose, userID string) (Link, error) {
	token, link := NewToken(), Link{Purpose: purpose, UserID: userID, ExpiresAt: now().Add(LinkLife)}
	err := d.PutLink(ctx, token, link)
	link.URL = d.URL + purpose.path() + "?token=" + token.Reveal()
	return link, err
}

// LinkInput asks for a link.
type LinkInput struct {
	UserInput
	Purpose Purpose `json:"purpose" role:"argument" default:"reset" validate:"oneof=reset verify" help:"To set a new password, or to verify the address"`
}

// UserLink makes a link for an admin to pass on.
var UserLink = capability.Define(func() capability.Spec {
	spec := administer("link", "POST /api/admin/users/{id}/link", "Make a single-use link that resets a password or verifies an address",
		"mosaicd sends no mail: send the link to the user's address yourself. It lasts a day.", "ada@example.test --purpose reset")
	spec.Confidential = true
	return spec
}(), func(ctx context.Context, d Desk, in LinkInput) (Link, error) {
	user, err := d.User(ctx, in.ID)
	if err != nil {
		return Link{}, err
	}
	return d.NewLink(ctx, in.Purpose, user.ID)
})

// LinkToken is the token in a link.
type LinkToken struct {
	Token redact.Secret `json:"token" flag:"token" role:"input" validate:"required" help:"The token in the link"`
}

// Verify marks an address as verified.
var Verify = capability.Define(visiting("auth.account.verify", "Verify an email address with a link's token", "mosaic auth account verify --token token.txt"),
	func(ctx context.Context, d Desk, in LinkToken) (User, error) {
		link, err := d.TakeLink(ctx, in.Token, ToVerify)
		if err != nil {
			return User{}, err
		}
		return d.Change(ctx, link.UserID, func(u *User) { u.EmailVerified = true })
	})

// ResetInput sets a forgotten password.
type ResetInput struct {
	LinkToken
	Password redact.Secret `json:"password" role:"input" validate:"required" prompt:"New password" help:"The new password"`
}

// Reset sets a password, and ends the user's sessions.
var Reset = capability.Define(visiting("auth.account.reset", "Set a new password with a link's token", "mosaic auth account reset --token token.txt"),
	func(ctx context.Context, d Desk, in ResetInput) (Done, error) {
		hash, err := d.hash(ctx, "password", in.Password) // first, so that a short password does not use the link up
		if err != nil {
			return Done{}, err
		}
		link, err := d.TakeLink(ctx, in.Token, ToReset)
		if err != nil {
			return Done{}, err
		}
		return Done{true}, d.SetLogin(ctx, link.UserID, Login{ByPassword, link.UserID, hash})
	})

// SetUpInput describes the first admin.
type SetUpInput struct {
	SignUpInput
	LinkToken
}

// SetUp makes the first admin.
var SetUp = capability.Define(visiting("auth.account.setup", "Make the first admin with the link that mosaicd printed", "mosaic auth account setup ada@example.test --name Ada --token token.txt"),
	func(ctx context.Context, d Desk, in SetUpInput) (SignedIn, error) {
		user, login, err := d.draft(ctx, in.Profile, policy.AdminRole, true)
		if err == nil {
			err = d.checkFirst(ctx, in.Email)
		}
		if err == nil {
			_, err = d.TakeLink(ctx, in.Token, ToSetUp)
		}
		if err != nil {
			return SignedIn{}, err
		}
		return d.enrol(ctx, user, login, in.Client)
	})

// checkFirst finds what would stop a first admin, before the link is used up.
func (d Desk) checkFirst(ctx context.Context, email string) error {
	if has, err := d.HasAdmin(ctx); has || err != nil {
		return envelope.Join(err, envelope.Denied.New(CodeBadLink, "there is an admin already; sign in instead"))
	}
	if _, err := d.User(ctx, email); err == nil {
		return EmailTaken()
	}
	return nil
}
