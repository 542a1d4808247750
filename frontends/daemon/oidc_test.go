package daemon_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// identityProvider signs whatever claims it is given as a code.
func identityProvider(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	is.New(t).NoErr(err)
	discovery, mux := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: crypto.PublicKey(&key.PublicKey), KeyID: "k", Algorithm: oidc.RS256}}}, http.NewServeMux()
	mux.Handle("/", discovery)
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		is.New(t).True(r.FormValue("code_verifier") != "")
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "a", "token_type": "Bearer", "id_token": %q}`, oidctest.SignIDToken(key, "k", oidc.RS256, r.FormValue("code")))
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	discovery.SetIssuer(server.URL)
	return server.URL
}

func TestSigningInThroughAProvider(t *testing.T) {
	issuer := identityProvider(t)
	s := newSite(t, mosaictest.WithDaemon(func(c *daemon.Config) { c.OIDCIssuer, c.OIDCClientID = issuer, "mosaic" }))
	s.User("ada", policy.UserRole)
	// attempt signs in, with one change to what the provider vouches for.
	attempt := func(from, to string) answer {
		begun := s.send("POST /api/auth/sign-in/social", `{"provider": "oidc", "callbackURL": "/chat"}`)
		var redirect struct {
			URL string `json:"url"`
		}
		s.NoErr(json.Unmarshal([]byte(begun.body), &redirect))
		asked, _ := url.Parse(redirect.URL)
		cookie, _, _ := strings.Cut(begun.header.Get("Set-Cookie"), ";")
		claims := fmt.Sprintf(`{"iss": %q, "aud": "mosaic", "sub": "42", "exp": %d, "nonce": %q, "email": "Ada@example.test", "email_verified": true}`,
			issuer, time.Now().Add(time.Minute).Unix(), asked.Query().Get("nonce"))
		back := url.Values{"state": {asked.Query().Get("state")}, "code": {strings.Replace(claims, from, to, 1)}}
		return s.send("GET /api/auth/callback/oidc?"+back.Encode(), "", "Cookie", strings.Replace(cookie, from, to, 1))
	}
	s.expect(attempt(`"aud": "mosaic"`, `"aud": "other"`), 401, "did not vouch")
	s.expect(attempt(`"nonce": "`, `"nonce": "x`), 401, "did not vouch")
	s.expect(attempt("state=", "state=x"), 401, "did not vouch")
	s.expect(attempt("true", "false"), 403, "must be verified")
	s.expect(attempt("Ada@", "stranger@"), 400, "SIGN_UP_DISABLED")
	good := attempt("", "")
	s.Equal(good.header.Get("Location"), "/chat")
	cookie, _, _ := strings.Cut(good.header.Values("Set-Cookie")[1], ";")
	s.expect(s.send("GET /api/auth/get-session", "", "Cookie", cookie), 200, "ada@example.test")
	s.Equal(attempt("Ada@", "renamed@").status, http.StatusFound) // from now on the subject counts
}
