package authapi

import (
	"net/http"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/redact"
)

const sessionCookie = "better-auth.session_token"

// Cookies reads and writes a gateway's cookies.
type Cookies struct {
	// Secure keeps them from ever travelling without TLS.
	Secure bool
}

func (c Cookies) name(name string) string {
	if c.Secure {
		return "__Secure-" + name
	}
	return name
}

func (c Cookies) get(r *http.Request, name string) string {
	cookie, err := r.Cookie(c.name(name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// set writes a cookie that ends with the browser if life is zero, and at once if it is negative.
func (c Cookies) set(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // it is not secure only on loopback, without TLS
		Name: c.name(name), Value: value, Path: "/", MaxAge: int(life.Round(time.Minute).Seconds()),
		HttpOnly: true, Secure: c.Secure, SameSite: http.SameSiteLaxMode,
	})
}

// Token returns the request's bearer token or, if it has no Authorization, its session cookie.
func (c Cookies) Token(r *http.Request) redact.Secret {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		token = c.get(r, sessionCookie)
	}
	return redact.Secret(strings.TrimSpace(token))
}

// Remember gives the browser a session that has just been opened or prolonged.
func (c Cookies) Remember(w http.ResponseWriter, in account.SignedIn) {
	life := time.Until(in.Session.ExpiresAt)
	if !in.Session.Remembered {
		life = 0
	}
	c.set(w, sessionCookie, in.Token, life)
}

// Forget takes the session from the browser.
func (c Cookies) Forget(w http.ResponseWriter) { c.set(w, sessionCookie, "", -time.Hour) }
