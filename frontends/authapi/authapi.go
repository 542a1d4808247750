// Package authapi serves /api/auth/* in the shapes that BetterAuth's client expects.
// Each route is a call of a capability; this package adds cookies, origins and rates.
package authapi

import (
	"cmp"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
)

// maxBody is far above any real sign-in.
const maxBody = 16 << 10

// Config describes the routes.
type Config struct {
	Door httpapi.Door
	// OIDC is nil unless there is an identity provider.
	OIDC *OIDC
	// SignUp says that anyone may make an account, so that a page can offer it.
	SignUp bool
}

// API is the handler of /api/auth/. Other front-ends share its cookies and its limits.
type API struct {
	Config
	Cookies
	mux *http.ServeMux

	byAddress, byLogin *limits
}

// New returns the API.
func New(config Config) *API {
	a := &API{
		Config: config, Cookies: Cookies{Secure: strings.HasPrefix(config.Door.URL, "https:")}, mux: http.NewServeMux(),
		byAddress: newLimits(addressBurst, addressEvery), byLogin: newLimits(loginBurst, loginEvery),
	}
	for pattern, handle := range map[string]route{
		"POST /sign-up/email": a.signUp, "POST /sign-in/email": a.signIn, "POST /sign-out": a.signOut, "GET /get-session": a.getSession,
		"POST /change-password": a.changePassword, "POST /reset-password": a.resetPassword, "GET /verify-email": a.verifyEmail,
		"POST /request-password-reset": noMail("RESET_PASSWORD_DISABLED"), "POST /send-verification-email": noMail("VERIFICATION_EMAIL_NOT_ENABLED"),
		"POST /sign-in/social": a.signInSocial, "GET /callback/oidc": a.callback,
		"GET /ok": func(w http.ResponseWriter, _ *http.Request, _ form) error {
			return respond(w, map[string]bool{"ok": true})
		},
	} {
		a.mux.Handle(strings.Replace(pattern, "/", "/api/auth/", 1), handle)
	}
	return a
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

// form holds every member that any of the routes takes.
type form struct {
	Name            string  `json:"name"`
	Email           string  `json:"email"`
	Password        string  `json:"password"`
	CurrentPassword string  `json:"currentPassword"`
	NewPassword     string  `json:"newPassword"`
	Token           string  `json:"token"`
	Provider        string  `json:"provider"`
	CallbackURL     string  `json:"callbackURL"`
	RememberMe      *bool   `json:"rememberMe"`
	Role            *string `json:"role"`
}

type route func(w http.ResponseWriter, r *http.Request, f form) error

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	f, err := readForm(w, r)
	if err == nil {
		err = cmp.Or(checkOrigin(r), checkCallback(r, f.CallbackURL))
	}
	if err == nil {
		err = handle(w, r, f)
	}
	if err != nil {
		refusalOf(err).write(w)
	}
}

func readForm(w http.ResponseWriter, r *http.Request) (f form, _ error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	switch kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case r.ContentLength == 0, kind == "application/x-www-form-urlencoded":
		if r.ParseForm() != nil {
			return f, refusal{http.StatusBadRequest, "BAD_REQUEST", "the form is malformed or too large"}
		}
		v := r.PostForm
		return form{
			Name: v.Get("name"), Email: v.Get("email"), Password: v.Get("password"), Provider: v.Get("provider"),
			Token: r.Form.Get("token"), CallbackURL: r.Form.Get("callbackURL"),
		}, nil
	case kind != "application/json":
		return f, refusal{http.StatusUnsupportedMediaType, "UNSUPPORTED_MEDIA_TYPE", "send the body as application/json"}
	case json.UnmarshalRead(r.Body, &f) != nil:
		return f, refusal{http.StatusBadRequest, "BAD_REQUEST", "the body must be one JSON object of at most 16 KiB"}
	}
	return f, nil
}

// checkOrigin adds to the gateway's refusal of foreign origins: here a cookie needs one at all.
func checkOrigin(r *http.Request) error {
	from, err := url.Parse(cmp.Or(r.Header.Get("Origin"), r.Referer()))
	switch {
	case r.Method == http.MethodGet || r.Header.Get("Cookie") == "" || r.Header.Get("Sec-Fetch-Site") != "":
		return nil
	case err != nil || from.Host == "":
		return refusal{http.StatusForbidden, "MISSING_OR_NULL_ORIGIN", "a request with a cookie needs an Origin header; programs can send a bearer token instead"}
	case r.Header.Get("Origin") == "" && from.Host != r.Host:
		return foreignOrigin
	}
	return nil
}

// Local reports whether a redirect to target stays on this site.
func Local(r *http.Request, target string) bool {
	u, err := url.Parse(target)
	if err != nil || strings.Contains(target, `\`) {
		return false
	}
	return u.Host == r.Host && strings.HasPrefix(u.Scheme, "http") || strings.HasPrefix(target, "/") && !strings.HasPrefix(target, "//")
}

func checkCallback(r *http.Request, target string) error {
	if target != "" && !Local(r, target) {
		return refusal{http.StatusForbidden, "INVALID_CALLBACK_URL", "callbackURL must be a path on this site"}
	}
	return nil
}

func respond[T any](w http.ResponseWriter, body T) error {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, body, capability.OutputOptions) // a caller that has left needs nothing
	return nil
}

// dataOf drops the envelope, which these routes do not show.
func dataOf[T any](res envelope.Result[T], err error) (T, error) { return res.Data, err }
