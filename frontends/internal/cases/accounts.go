package cases

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func accountCases() []mosaictest.Case { return slices.Concat(userCases(), authCases(), tokenCases()) }

var (
	ada     = account.Address{Email: mosaictest.Email("ada")}
	profile = account.Profile{Address: ada, Name: "Ada", Password: mosaictest.Password}
)

// aUser signs Ada in, and names her.
func aUser(h harness) account.UserInput {
	h.User("ada", policy.UserRole)
	return account.UserInput{ID: ada.Email}
}

// roleOf returns the role in which a user's session is let in now, or "".
func roleOf(h harness, name string) string {
	res, _ := identity.Whoami.Call(context.Background(), h.User(name, policy.UserRole), capability.None{})
	return res.Data.Lane
}

// operate makes a call as the operator, for a case's preparation.
func operate[In, Out any](h harness, c capability.Capability[In, Out], in In) Out {
	res, _ := c.Call(context.Background(), h.As(mosaictest.Operator), in) // a failure shows in the case's own call
	return res.Data
}

func userCases() []mosaictest.Case {
	return []mosaictest.Case{
		mosaictest.NewCase(account.UserCreate, func(harness) account.CreateInput { return account.CreateInput{Profile: profile} },
			func(_ harness, out account.User) bool { return out.Email == ada.Email && out.Role == policy.UserRole }),
		mosaictest.NewCase(account.UserList, func(h harness) capability.Page { aUser(h); return capability.Page{} },
			func(_ harness, out capability.List[account.User]) bool { return len(out.Items) == 1 }),
		mosaictest.NewCase(account.UserView, aUser, func(_ harness, out account.User) bool { return out.Name == "ada" }),
		mosaictest.NewCase(account.UserRole, func(h harness) account.RoleInput {
			return account.RoleInput{UserInput: aUser(h), Role: policy.AdminRole}
		},
			func(h harness, out account.User) bool {
				return out.Role == policy.AdminRole && roleOf(h, "ada") == out.Role
			}),
		mosaictest.NewCase(account.UserBan, func(h harness) account.BanInput { return account.BanInput{UserInput: aUser(h), Reason: "left"} },
			func(h harness, out account.User) bool { return out.Banned && roleOf(h, "ada") == "" }),
		mosaictest.NewCase(account.UserUnban, func(h harness) account.UserInput {
			operate(h, account.UserBan, account.BanInput{UserInput: aUser(h)})
			return aUser(h)
		}, func(_ harness, out account.User) bool { return out.ID != "" && !out.Banned }),
		mosaictest.NewCase(account.UserDelete, aUser, func(h harness, out account.User) bool { return out.ID != "" && roleOf(h, "ada") == "" }),
		mosaictest.NewCase(account.UserLink, func(h harness) account.LinkInput { return account.LinkInput{UserInput: aUser(h)} },
			func(h harness, out account.Link) bool {
				return strings.HasPrefix(out.URL, h.Daemon.URL+"/reset-password?token=")
			}),
		mosaictest.NewCase(account.HealthView, nothing, func(_ harness, out account.Health) bool { return out.Seats == 1 && out.TrailRecords > 0 }),
	}
}

func tokenIn(link string) account.LinkToken {
	u, _ := url.Parse(link)
	return account.LinkToken{Token: redact.Secret(u.Query().Get("token"))}
}

func linkTo(h harness, purpose account.Purpose) account.LinkToken {
	return tokenIn(operate(h, account.UserLink, account.LinkInput{UserInput: aUser(h), Purpose: purpose}).URL)
}

func authCases() []mosaictest.Case {
	const newPassword = "a new passphrase"
	open := mosaictest.WithDaemon(func(c *daemon.Config) { c.AllowSignUp = true })
	signedInAs := func(role string) func(harness, account.SignedIn) bool {
		return func(h harness, out account.SignedIn) bool {
			return out.User.Role == role && operate(h, account.SessionView, account.TokenInput{Token: redact.Secret(out.Token)}).User.Role == role
		}
	}
	own := func(h harness) account.TokenInput {
		return account.TokenInput{Token: h.TokenOf(policy.UserRole, policy.UserRole)}
	}
	return []mosaictest.Case{
		mosaictest.NewCase(account.SignUp, func(harness) account.SignUpInput { return account.SignUpInput{Profile: profile} }, signedInAs(policy.UserRole), open),
		mosaictest.NewCase(account.SetUp, func(h harness) account.SetUpInput {
			link, _ := h.Daemon.SetUpLink(context.Background())
			return account.SetUpInput{SignUpInput: account.SignUpInput{Profile: profile}, LinkToken: tokenIn(link)}
		}, signedInAs(policy.AdminRole)),
		mosaictest.NewCase(account.SignIn, func(h harness) account.SignInInput {
			aUser(h)
			return account.SignInInput{Address: ada, Password: mosaictest.Password}
		}, signedInAs(policy.UserRole)),
		mosaictest.NewCase(account.Federate, func(h harness) account.FederateInput {
			aUser(h)
			return account.FederateInput{Address: ada, Issuer: "https://id.example.test", Subject: "42", EmailVerified: true}
		}, signedInAs(policy.UserRole)),
		mosaictest.NewCase(account.Verify, func(h harness) account.LinkToken { return linkTo(h, account.ToVerify) },
			func(_ harness, out account.User) bool { return out.EmailVerified }),
		mosaictest.NewCase(account.Reset, func(h harness) account.ResetInput {
			return account.ResetInput{LinkToken: linkTo(h, account.ToReset), Password: newPassword}
		}, func(h harness, out account.Done) bool {
			return out.Success && roleOf(h, "ada") == "" && operate(h, account.SignIn, account.SignInInput{Address: ada, Password: newPassword}).Token != ""
		}),
		mosaictest.NewCase(account.ChangePassword, func(harness) account.PasswordInput {
			return account.PasswordInput{Current: mosaictest.Password, New: newPassword}
		}, signedInAs(policy.UserRole)).As(policy.UserRole),
		mosaictest.NewCase(account.SessionView, own, func(_ harness, out account.SignedIn) bool {
			return out.User.Name == policy.UserRole && out.Token == ""
		}).As(policy.UserRole),
		mosaictest.NewCase(account.SignOut, own, func(h harness, out account.Done) bool { return out.Success && roleOf(h, policy.UserRole) == "" }).As(policy.UserRole),
		mosaictest.NewCase(account.LogIn, func(h harness) account.LoginInput {
			aUser(h)
			return account.LoginInput{URL: h.Daemon.URL, Email: ada.Email, Password: mosaictest.Password, Force: true}
		}, func(h harness, out account.User) bool {
			res, _ := identity.Whoami.Call(context.Background(), h.As(policy.Implementer), capability.None{})
			return res.Data == out.Actor()
		}, mosaictest.Brokered()).As(policy.Implementer),
		mosaictest.NewCase(account.LogOut, func(h harness) capability.None {
			aUser(h)
			_, _ = account.LogIn.Call(context.Background(), h.As(policy.Implementer), account.LoginInput{URL: h.Daemon.URL, Email: ada.Email, Password: mosaictest.Password, Force: true})
			return capability.None{}
		}, func(h harness, out account.Done) bool {
			res, _ := identity.Whoami.Call(context.Background(), h.As(policy.Implementer), capability.None{})
			return out.Success && res.Has(envelope.CodeUnauthenticated)
		}, mosaictest.Brokered()).As(policy.Implementer),
	}
}

func tokenCases() []mosaictest.Case {
	mint := func(h harness) string { return operate(h, identity.TokenCreate, implementer(h)).ID }
	return []mosaictest.Case{
		mosaictest.NewCase(identity.TokenCreate, implementer, func(_ harness, out identity.Token) bool { return strings.HasPrefix(out.Value, identity.TokenPrefix) }),
		mosaictest.NewCase(identity.TokenList, func(h harness) capability.Page { mint(h); return capability.Page{} },
			func(_ harness, out capability.List[identity.Token]) bool {
				return len(out.Items) == 1 && out.Items[0].Value == ""
			}),
		mosaictest.NewCase(identity.TokenRevoke, func(h harness) identity.TokenInput { return identity.TokenInput{ID: mint(h)} },
			func(h harness, out identity.Token) bool {
				return out.Seat == policy.Implementer && len(operate(h, identity.TokenList, capability.Page{}).Items) == 0
			}),
	}
}
