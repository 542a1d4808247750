package account_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/password"
	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

const (
	moment = time.Millisecond
	day    = 24 * time.Hour
)

var ada = account.Profile{Address: account.Address{Email: "ada@example.test"}, Name: "Ada", Password: "correct horse battery"}

// gateway is the real engine and store, with ada's account, as an operator calls them.
type gateway struct {
	*is.I
	capability.Invoker
	t *testing.T
}

func newGateway(t *testing.T) gateway {
	is, db, rules := is.New(t), storetest.OnSQLite(t), policy.New(policy.Document{}, 1)
	accounts, err := db.Accounts(t.Context())
	is.NoErr(err)
	trail, err := db.Trail(t.Context(), make([]byte, 32))
	is.NoErr(err)
	operator := engine.New(engine.Config{
		Catalog: capability.NewCatalog(account.Domain), Policy: func() *policy.Policy { return rules }, Ledger: db.Ledger(), Trail: trail,
		Ports: capability.Ports{capability.Supply(account.Desk{Directory: accounts, Hasher: password.Scrypt{Cost: 2}})},
	}).As(policy.Actor{Kind: policy.Operator, Name: "root"})
	_, err = account.UserCreate.Call(t.Context(), operator, account.CreateInput{Profile: ada, Role: policy.UserRole})
	is.NoErr(err)
	return gateway{is, operator, t}
}

// livesAfter signs in, uses the session after each of the pauses, and reports whether the last use worked.
func (g gateway) livesAfter(client account.Client, pauses ...time.Duration) bool {
	in, err := account.SignIn.Call(g.t.Context(), g, account.SignInInput{Address: ada.Address, Password: ada.Password, Client: client})
	for _, pause := range pauses {
		g.NoErr(err)
		time.Sleep(pause)
		_, err = account.SessionView.Call(g.t.Context(), g, account.TokenInput{Token: redact.Secret(in.Data.Token)})
	}
	g.True(err == nil || envelope.CodeOf(err) == "session.not_found")
	return err == nil
}

func TestASessionLastsSevenDaysAndIsRenewedOnceADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, remembered := newGateway(t), account.Client{}
		g.True(g.livesAfter(remembered, 7*day-moment))
		g.True(!g.livesAfter(remembered, 7*day+moment))
		g.True(g.livesAfter(remembered, day+moment, 7*day-moment, 7*day-moment))
		g.True(!g.livesAfter(remembered, day+moment, 7*day+moment))
		g.True(!g.livesAfter(remembered, day-moment, 6*day+2*moment)) // that use was too early to renew it
	})
}

func TestABriefSessionLastsADayHoweverItIsUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, brief := newGateway(t), account.Client{Brief: true}
		g.True(g.livesAfter(brief, day-moment))
		g.True(!g.livesAfter(brief, day-moment, 2*moment))
	})
}

func TestALinkWorksOnceWithinADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, ctx := newGateway(t), t.Context()
		for purpose, use := range map[account.Purpose]func(account.LinkToken) error{
			account.ToVerify: func(token account.LinkToken) error { _, err := account.Verify.Call(ctx, g, token); return err },
			account.ToReset: func(token account.LinkToken) error {
				_, err := account.Reset.Call(ctx, g, account.ResetInput{LinkToken: token, Password: "another password"})
				return err
			},
		} {
			for age, want := range map[time.Duration]string{day - moment: "", day + moment: account.CodeBadLink} {
				link, err := account.UserLink.Call(ctx, g, account.LinkInput{UserInput: account.UserInput{ID: ada.Email}, Purpose: purpose})
				g.NoErr(err)
				_, text, _ := strings.Cut(link.Data.URL, "token=")
				token := account.LinkToken{Token: redact.Secret(text)}
				time.Sleep(age)
				g.Equal(envelope.CodeOf(use(token)), want)
				g.Equal(envelope.CodeOf(use(token)), account.CodeBadLink)
			}
		}
	})
}
