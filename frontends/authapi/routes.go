package authapi

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// ClientOf describes the program that made a request.
func ClientOf(r *http.Request) account.Client {
	return account.Client{UserAgent: strings.ToValidUTF8(r.UserAgent()[:min(len(r.UserAgent()), 300)], "")}
}

func (f form) client(r *http.Request) account.Client {
	client := ClientOf(r)
	client.Brief = f.RememberMe != nil && !*f.RememberMe
	return client
}

// opened answers a call that has opened a session.
func (a *API) opened(w http.ResponseWriter, in account.SignedIn, f form) error {
	a.Remember(w, in)
	w.Header().Set("Set-Auth-Token", in.Token)
	if f.CallbackURL != "" {
		w.Header().Set("Location", f.CallbackURL)
	}
	return respond(w, struct {
		Redirect bool         `json:"redirect"`
		URL      string       `json:"url,omitzero"`
		Token    string       `json:"token"`
		User     account.User `json:"user"`
	}{f.CallbackURL != "", f.CallbackURL, in.Token, in.User})
}

func (a *API) signUp(w http.ResponseWriter, r *http.Request, f form) error {
	if f.Role != nil {
		return refusal{http.StatusBadRequest, "FIELD_NOT_ALLOWED", "only an admin can give a role"}
	}
	profile := account.Profile{Address: account.Address{Email: f.Email}, Name: f.Name, Password: redact.Secret(f.Password)}
	in, err := dataOf(account.SignUp.Call(r.Context(), a.Visitor(r), account.SignUpInput{Profile: profile, Client: f.client(r)}))
	if err != nil {
		return err
	}
	return a.opened(w, in, form{})
}

func (a *API) signIn(w http.ResponseWriter, r *http.Request, f form) error {
	res, err := account.SignIn.Call(r.Context(), a.Visitor(r), account.SignInInput{
		Address: account.Address{Email: f.Email}, Client: f.client(r), Password: redact.Secret(f.Password),
	})
	if res.Status == envelope.Invalid && res.Diagnostics[0].Field == "email" {
		return refusal{http.StatusBadRequest, "INVALID_EMAIL", res.Diagnostics[0].Message}
	}
	if err != nil {
		return err
	}
	return a.opened(w, res.Data, f)
}

// SignedIn reports whether r comes from a user. The error is for when that cannot be told.
func (a *API) SignedIn(r *http.Request) (bool, error) {
	actor, err := a.Door.Identify(r)
	if envelope.StatusOf(err) == envelope.Denied {
		return false, nil
	}
	return actor.Kind == policy.User, err
}

func (a *API) getSession(w http.ResponseWriter, r *http.Request, _ form) error {
	type session struct {
		account.Session
		Token string `json:"token"`
	}
	type reply struct {
		Session session      `json:"session"`
		User    account.User `json:"user"`
	}
	if signedIn, err := a.SignedIn(r); !signedIn {
		if err != nil {
			return err
		}
		return respond[*reply](w, nil)
	}
	in, err := dataOf(account.SessionView.Call(r.Context(), a.Door.Caller(r), account.TokenInput{Token: a.Token(r)}))
	if err != nil {
		return err
	}
	if in.Token = a.Token(r).Reveal(); in.Token == a.get(r, sessionCookie) {
		a.Remember(w, in)
	}
	return respond(w, reply{session{in.Session, in.Token}, in.User})
}

// SignOut ends the request's session, if it has one.
func (a *API) SignOut(w http.ResponseWriter, r *http.Request) error {
	signedIn, err := a.SignedIn(r)
	if signedIn {
		_, err = account.SignOut.Call(r.Context(), a.Door.Caller(r), account.TokenInput{Token: a.Token(r)})
	}
	if err == nil {
		a.Forget(w)
	}
	return err
}

func (a *API) signOut(w http.ResponseWriter, r *http.Request, _ form) error {
	if err := a.SignOut(w, r); err != nil {
		return err
	}
	return respond(w, account.Done{Success: true})
}

func (a *API) changePassword(w http.ResponseWriter, r *http.Request, f form) error {
	in, err := dataOf(account.ChangePassword.Call(r.Context(), a.Limited(r, a.Door.Caller(r)),
		account.PasswordInput{Current: redact.Secret(f.CurrentPassword), New: redact.Secret(f.NewPassword)}))
	if envelope.CodeOf(err) == account.CodeWrongLogin {
		return refusal{http.StatusBadRequest, "INVALID_PASSWORD", "the current password is wrong"}
	}
	if err != nil {
		return err
	}
	return a.opened(w, in, form{})
}

type status struct {
	Status bool `json:"status"`
}

func (a *API) resetPassword(w http.ResponseWriter, r *http.Request, f form) error {
	token := account.LinkToken{Token: redact.Secret(cmp.Or(f.Token, r.URL.Query().Get("token")))}
	if _, err := account.Reset.Call(r.Context(), a.Visitor(r), account.ResetInput{LinkToken: token, Password: redact.Secret(f.NewPassword)}); err != nil {
		return err
	}
	return respond(w, status{true})
}

func (a *API) verifyEmail(w http.ResponseWriter, r *http.Request, f form) error {
	if _, err := account.Verify.Call(r.Context(), a.Visitor(r), account.LinkToken{Token: redact.Secret(f.Token)}); err != nil {
		return err
	}
	if f.CallbackURL != "" || strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Redirect(w, r, cmp.Or(f.CallbackURL, "/"), http.StatusFound) //nolint:gosec // checkCallback has seen it
		return nil
	}
	return respond(w, status{true})
}

func noMail(code string) route {
	return func(http.ResponseWriter, *http.Request, form) error {
		return refusal{http.StatusBadRequest, code, "mosaicd sends no mail; ask an admin to run `mosaic admin user link`"}
	}
}
