package account

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// How long sessions last. A remembered one starts over each day that it is used.
const (
	Remembered = 7 * 24 * time.Hour
	Brief      = 24 * time.Hour
)

// Session is one sign-in. Only a digest of its token is stored.
type Session struct {
	ID         string    `json:"id"`
	UserID     string    `json:"userId"`
	Remembered bool      `json:"remembered"`
	IPAddress  string    `json:"ipAddress"`
	UserAgent  string    `json:"userAgent"`
	CreatedAt  time.Time `json:"createdAt"`
	UpdatedAt  time.Time `json:"updatedAt"`
	ExpiresAt  time.Time `json:"expiresAt"`
}

// SignedIn is a session with its user.
type SignedIn struct {
	Session Session `json:"session"`
	User    User    `json:"user"`
	// Token is given once, when the session opens.
	Token string `json:"token,omitzero"`
}

// Client describes where a sign-in comes from.
type Client struct {
	Brief     bool   `json:"brief" role:"argument" help:"End the session after a day, or when the browser closes"`
	UserAgent string `json:"userAgent" role:"argument" validate:"max=300" help:"The program that signs in"`
}

// visiting is the spec of a write by someone who has yet to sign in.
func visiting(id, summary, example string) capability.Spec {
	return capability.Spec{
		ID: id, Summary: summary, Examples: []string{example}, Effect: capability.BoundedMutation, Idempotency: capability.ProviderNative,
		Access: policy.Visitors, NotATool: true, Confidential: true,
	}
}

func (d Desk) open(ctx context.Context, user User, login Login, client Client) (SignedIn, error) {
	if user.Banned {
		return SignedIn{}, envelope.Denied.New(CodeBanned, "this account is banned; ask an admin")
	}
	token, session := NewToken(), Session{
		ID: envelope.NewID(), UserID: user.ID, Remembered: !client.Brief, UserAgent: client.UserAgent,
		CreatedAt: now(), UpdatedAt: now(), ExpiresAt: now().Add(Remembered),
	}
	if client.Brief {
		session.ExpiresAt = now().Add(Brief)
	}
	if visitor := capability.Current(ctx).Actor; visitor.Kind == policy.Anonymous {
		session.IPAddress = visitor.Name
	}
	return SignedIn{session, user, token.Reveal()}, d.Open(ctx, token, session, login)
}

// check returns the user's login by password, if password is theirs.
func (d Desk) check(ctx context.Context, userID string, password redact.Secret) (Login, error) {
	_, login, err := d.Login(ctx, ByPassword, userID)
	if err != nil {
		return login, err
	}
	right, err := d.Hasher.Matches(ctx, login.PasswordHash, password)
	if err == nil && !right {
		err = WrongLogin()
	}
	return login, err
}

// SignInInput is an address with its password.
type SignInInput struct {
	Address
	Client
	Password redact.Secret `json:"password" role:"input" validate:"required" prompt:"Password" help:"The user's password"`
}

// SignIn opens a session.
var SignIn = capability.Define(visiting("auth.session.create", "Sign in with a password", "mosaic auth session create ada@example.test"),
	func(ctx context.Context, d Desk, in SignInInput) (SignedIn, error) {
		user, err := d.User(ctx, in.Email)
		if err != nil && envelope.CodeOf(err) != CodeNotFound {
			return SignedIn{}, err
		}
		login, err := d.check(ctx, user.ID, in.Password)
		if err != nil {
			return SignedIn{}, err
		}
		return d.open(ctx, user, login, in.Client)
	})

// TokenInput is a session's token.
type TokenInput struct {
	Token redact.Secret `json:"token" role:"input" validate:"required" help:"The session's token"`
}

// SessionView shows the session of a token.
var SessionView = capability.Define(capability.Spec{
	ID: "auth.session.view", Summary: "Show a session and its user", Examples: []string{"mosaic auth session view --input token.txt"},
	Effect: capability.Read, Access: policy.Users, Place: capability.InStore, NotATool: true,
}, func(ctx context.Context, d Desk, in TokenInput) (SignedIn, error) {
	signedIn, found, err := d.Session(ctx, in.Token)
	if err == nil && !found {
		err = envelope.Failed.New("session.not_found", "this session has ended; sign in again")
	}
	return signedIn, err
})

// Done is the output of a write that has nothing more to say.
type Done struct {
	Success bool `json:"success"`
}

// SignOut ends a session.
var SignOut = capability.Define(capability.Spec{
	ID: "auth.session.delete", Summary: "End a session", Examples: []string{"mosaic auth session delete --input token.txt"},
	Effect: capability.BoundedMutation, Idempotency: capability.ProviderNative, Access: policy.Users, Place: capability.InStore, NotATool: true,
}, func(ctx context.Context, d Desk, in TokenInput) (Done, error) {
	return Done{true}, d.Close(ctx, in.Token)
})

// PasswordInput replaces the caller's password.
type PasswordInput struct {
	Current redact.Secret `json:"currentPassword" flag:"current-password" role:"input" validate:"required" prompt:"Current password" help:"Your password until now"`
	New     redact.Secret `json:"newPassword" flag:"new-password" role:"input" validate:"required" prompt:"New password" help:"Your new password"`
}

// ChangePassword ends all of the caller's sessions, and opens a new one.
var ChangePassword = capability.Define(func() capability.Spec {
	spec := visiting("auth.account.password", "Change your password, and end your other sessions", "mosaic auth account password")
	spec.Access, spec.Place = policy.Users, capability.InStore
	return spec
}(), func(ctx context.Context, d Desk, in PasswordInput) (SignedIn, error) {
	actor := capability.Current(ctx).Actor
	if actor.Kind != policy.User {
		return SignedIn{}, envelope.Invalid.New("auth.no_user", "only a signed-in user has a password; see `mosaic admin user link`")
	}
	user, err := d.User(ctx, actor.Name)
	if err != nil {
		return SignedIn{}, err
	}
	var login Login
	err = d.Guess(user.ID, func() (err error) {
		login, err = d.check(ctx, user.ID, in.Current)
		return err
	})
	if err == nil {
		login.PasswordHash, err = d.hash(ctx, "newPassword", in.New)
	}
	if err == nil {
		err = d.SetLogin(ctx, user.ID, login)
	}
	if err != nil {
		return SignedIn{}, err
	}
	return d.open(ctx, user, login, Client{})
})
