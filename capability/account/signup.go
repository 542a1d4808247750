package account

import (
	"cmp"
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

func signUpClosed() error {
	return envelope.Denied.New(CodeSignUpClosed, "sign-up is closed here; ask an admin for an account")
}

// enrol stores a new user, and signs them in.
func (d Desk) enrol(ctx context.Context, user User, login Login, client Client) (SignedIn, error) {
	if err := d.Create(ctx, user, login); err != nil {
		return SignedIn{}, err
	}
	return d.open(ctx, user, login, client)
}

// SignUpInput describes someone who makes their own account.
type SignUpInput struct {
	Profile
	Client
}

// SignUp makes an account, which is never an admin's.
var SignUp = capability.Define(visiting("auth.account.create", "Sign up, if mosaicd runs with --allow-sign-up", "mosaic auth account create ada@example.test --name Ada"),
	func(ctx context.Context, d Desk, in SignUpInput) (SignedIn, error) {
		if !d.AllowSignUp {
			return SignedIn{}, signUpClosed()
		}
		user, login, err := d.draft(ctx, in.Profile, policy.UserRole, false)
		if err != nil {
			return SignedIn{}, err
		}
		return d.enrol(ctx, user, login, in.Client)
	})

// FederateInput is what an identity provider has vouched for.
type FederateInput struct {
	Address
	Client
	Issuer        string `json:"issuer" role:"target" validate:"required,url" help:"The provider's URL"`
	Subject       string `json:"subject" role:"argument" validate:"required,max=255" help:"Who the user is there"`
	Name          string `json:"name" role:"argument" validate:"max=200" help:"The name that others see"`
	EmailVerified bool   `json:"emailVerified" role:"argument" help:"The provider has verified the address"`
}

// Federate signs in someone whose ID token the gateway has verified.
var Federate = capability.Define(visiting("auth.session.federate", "Sign in a user whom an OpenID Connect provider has vouched for",
	"mosaic auth session federate ada@example.test --issuer https://id.example.test --subject 42 --email-verified",
), func(ctx context.Context, d Desk, in FederateInput) (SignedIn, error) {
	if capability.Current(ctx).Actor.Kind == policy.User { // or an admin could tie an identity of their own to anyone's account
		return SignedIn{}, envelope.Denied.New("policy.denied", "only the provider vouches for a user; sign in through it")
	}
	login := Login{Provider: in.Issuer, Subject: in.Subject}
	known, _, err := d.Login(ctx, login.Provider, login.Subject)
	if err != nil {
		return SignedIn{}, err
	}
	user, err := d.User(ctx, cmp.Or(known, in.Email))
	switch unknown := envelope.CodeOf(err) == CodeNotFound; {
	case unknown && d.AllowSignUp:
		return d.enrol(ctx, newUser(in.Email, cmp.Or(in.Name, in.Email), policy.UserRole, in.EmailVerified), login, in.Client)
	case unknown:
		err = signUpClosed()
	case err != nil, known != "":
	case !in.EmailVerified || !user.EmailVerified: // else whoever claimed the address first would share the account
		err = envelope.Denied.New("auth.unverified", "this address has an account, and must be verified both here and at the provider before the two are joined; ask an admin")
	default:
		err = d.SetLogin(ctx, user.ID, login)
	}
	if err != nil {
		return SignedIn{}, err
	}
	return d.open(ctx, user, login, in.Client)
})
