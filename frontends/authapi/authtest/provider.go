// Package authtest is an OpenID Connect provider for tests.
package authtest

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/matryer/is"
)

// Name is that of the one person whom the provider's own page signs in.
const Name = "Sol Single"

// StartProvider returns the issuer of a provider that signs whatever claims it is given as
// a code. Its page asks nothing, and leaves the address's verification to its user info.
func StartProvider(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	is.New(t).NoErr(err)
	discovery, mux := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}, http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	answer := func(w http.ResponseWriter, format string, args ...any) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, format, args...)
	}
	mux.Handle("/keys", discovery)
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, `{"issuer": "%s", "authorization_endpoint": "%[1]s/auth", "token_endpoint": "%[1]s/token", "userinfo_endpoint": "%[1]s/info", "jwks_uri": "%[1]s/keys"}`, server.URL)
	})
	mux.HandleFunc("/auth", func(w http.ResponseWriter, r *http.Request) {
		claims := fmt.Sprintf(`{"iss": %q, "aud": %q, "sub": "sol", "exp": %d, "nonce": %q, "name": %q, "email": "sol@example.test"}`,
			server.URL, r.FormValue("client_id"), time.Now().Add(time.Minute).Unix(), r.FormValue("nonce"), Name)
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"state": {r.FormValue("state")}, "code": {claims}}.Encode(), http.StatusFound)
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, r *http.Request) {
		is.New(t).True(r.FormValue("code_verifier") != "")
		answer(w, `{"access_token": "a", "token_type": "Bearer", "id_token": %q}`, oidctest.SignIDToken(key, "k", oidc.RS256, r.FormValue("code")))
	})
	mux.HandleFunc("/info", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, `{"sub": "sol", "email": "sol@example.test", "email_verified": "true"}`)
	})
	return server.URL
}
