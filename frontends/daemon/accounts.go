package daemon

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/password"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/authapi"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
)

func (d *Daemon) accountDesk() account.Desk {
	return account.Desk{
		Directory: d.accounts, Hasher: cmp.Or[account.Hasher](d.config.Hasher, password.Standard), AllowSignUp: d.config.AllowSignUp, URL: d.URL,
		Guess: func(userID string, check func() error) error { return d.auth.Guess(userID, check) }, // auth is set later
	}
}

func (d *Daemon) accountPorts() capability.Ports {
	started := time.Now().UTC().Truncate(time.Second)
	return capability.Ports{
		capability.Supply(d.accountDesk()),
		capability.Supply(identity.TokenDesk{Tokens: d.accounts, Roster: d.seats}),
		capability.Supply(account.Examiner(func(ctx context.Context) (account.Health, error) {
			h := account.Health{
				Version: setup.ThisBuild().Version, StartedAt: started, Database: "sqlite",
				Seats: len(d.seats.Seats()), PolicyRevision: d.policies.Current().Revision, SignUp: d.config.AllowSignUp,
			}
			if d.db.Shared() {
				h.Database = "postgresql"
			}
			asked := time.Now()
			_, err := d.db.HasKey(ctx)
			h.DatabaseMicros = time.Since(asked).Microseconds()
			head, _, headErr := d.trail.Head(ctx)
			h.TrailRecords = head.Seq
			return h, cmp.Or(err, headErr)
		})),
	}
}

// SetUpLink returns a new link that makes the first admin, or "" if there is one
// already or the gateway does not listen.
func (d *Daemon) SetUpLink(ctx context.Context) (string, error) {
	if has, err := d.accounts.HasAdmin(ctx); has || err != nil || d.URL == "" {
		return "", err
	}
	link, err := d.accountDesk().NewLink(ctx, account.ToSetUp, "")
	return link.URL, err
}

// bearer identifies a caller on the TCP port: a remote seat, or a signed-in user.
func (d *Daemon) bearer(ctx context.Context, r *http.Request) (policy.Actor, error) {
	var err error
	var found bool
	switch token := d.auth.Token(r); {
	case strings.HasPrefix(token.Reveal(), identity.TokenPrefix):
		var name string
		if name, found, err = d.accounts.SeatOf(ctx, token); found {
			return d.seatActor(name)
		}
	case token != "":
		var in account.SignedIn
		if in, found, err = d.accounts.Session(ctx, token); found {
			return in.User.Actor(), err
		}
	}
	return policy.Actor{Kind: policy.Anonymous, Name: d.addressOf(r)},
		cmp.Or(err, httpapi.Unauthenticated("you are not signed in, or your token has ended; run `mosaic login`, or ask an operator for a seat's token"))
}

func (d *Daemon) identityProvider() *authapi.OIDC {
	if d.config.OIDCIssuer == "" {
		return nil
	}
	return &authapi.OIDC{
		Issuer: d.config.OIDCIssuer, ClientID: d.config.OIDCClientID, HTTP: d.shared.HTTP.Standard(10 * time.Second),
		Secret: func(ctx context.Context) (redact.Secret, error) {
			secret, err := d.secrets.Resolve(ctx, policy.Actor{}, capability.Endpoint{Name: "oidc", URL: strings.TrimSuffix(d.config.OIDCIssuer, "/")})
			if envelope.CodeOf(err) == "credential.missing" {
				return "", nil
			}
			return secret, err
		},
	}
}
