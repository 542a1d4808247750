package web

import (
	"cmp"
	"net/http"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/authapi"
)

// door is a page with one form, for someone who has not signed in.
type door struct {
	template string
	call     *capability.Definition
	// next is where it leads, and flash what is said there.
	next, flash string
}

func doors() map[string]door {
	return map[string]door{
		"/sign-in":        {"sign-in", account.SignIn.Definition, "/", ""},
		"/sign-up":        {"sign-up", account.SignUp.Definition, "/", ""},
		"/setup":          {"setup", account.SetUp.Definition, "/welcome", ""},
		"/reset-password": {"reset", account.Reset.Definition, "/sign-in", "Your password is set. Sign in with it."},
	}
}

// ways says what else the gateway offers besides a password.
type ways struct{ SignUp, OIDC bool }

func (d door) show(v *visit) {
	v.render(v.status(), d.template, ways{v.auth.SignUp, v.auth.OIDC != nil}, frame{})
}

func (d door) post(v *visit) {
	s := v.submit(v.auth.Visitor(v.r), d.call, func(req *envelope.Request) {
		req.IdempotencyKey = "" // a second click needs a session too, and the ledger keeps none
		if f, ok := d.call.Field("userAgent"); ok {
			f.Put(req, authapi.ClientOf(v.r).UserAgent)
		}
	})
	if s.problem() != nil {
		d.show(v)
		return
	}
	v.remember(s)
	v.redirect(cmp.Or(v.wanted(), d.next), d.flash)
}

// remember gives the browser the session that a form has opened, if it has.
func (v *visit) remember(s *submission) {
	if in := dataOf[account.SignedIn](s); in != nil && in.Token != "" {
		v.auth.Remember(v.w, *in)
	}
}

// wanted returns the page that someone was on their way to, or "".
func (v *visit) wanted() string {
	if next := v.Query.Get("next"); authapi.Local(v.r, next) {
		return next
	}
	return ""
}

func beginOIDC(v *visit) {
	target, err := v.auth.BeginOIDC(v.w, v.r, v.wanted())
	if err != nil {
		v.fail(err)
		return
	}
	http.Redirect(v.w, v.r, target, http.StatusFound)
}

func signOut(v *visit) {
	if err := v.auth.SignOut(v.w, v.r); err != nil {
		v.fail(err)
		return
	}
	v.redirect("/sign-in", "You are signed out.")
}

// changePassword stands apart from other forms, since it replaces the session.
func changePassword(v *visit) {
	s := v.submit(v.calls, account.ChangePassword.Definition)
	if s.problem() != nil {
		pageOf("preferences", loadPreferences).show(v)
		return
	}
	v.remember(s)
	v.redirect("/settings", "Your password is changed, and your other sessions have ended.")
}
