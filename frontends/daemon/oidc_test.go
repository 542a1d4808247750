package daemon_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/frontends/authapi/authtest"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func TestSigningInThroughAProvider(t *testing.T) {
	issuer := authtest.StartProvider(t)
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
		claims := fmt.Sprintf(`{"iss": %q, "aud": "mosaic", "exp": %d, "nonce": %q, "sub": "42", "email": "Ada@example.test", "email_verified": true}`,
			issuer, time.Now().Add(time.Minute).Unix(), asked.Query().Get("nonce"))
		back := url.Values{"state": {asked.Query().Get("state")}, "code": {strings.Replace(claims, from, to, 1)}}
		return s.send("GET /api/auth/callback/oidc?"+back.Encode(), "", "Cookie", strings.Replace(cookie, from, to, 1))
	}
	s.expect(attempt(`"aud": "mosaic"`, `"aud": "other"`), 401, "did not vouch")
	s.expect(attempt(`"nonce": "`, `"nonce": "x`), 401, "did not vouch")
	s.expect(attempt("state=", "state=x"), 401, "did not vouch")
	s.expect(attempt("true", "false"), 403, "must be verified")
	s.expect(attempt("true", `"false"`), 403, "must be verified")
	s.expect(attempt(`, "email_verified": true`, ""), 403, "must be verified") // the user info is another's
	s.expect(attempt("Ada@", "stranger@"), 400, "SIGN_UP_DISABLED")
	good := attempt("", "")
	s.Equal(good.header.Get("Location"), "/chat")
	cookie, _, _ := strings.Cut(good.header.Values("Set-Cookie")[1], ";")
	s.expect(s.send("GET /api/auth/get-session", "", "Cookie", cookie), 200, "ada@example.test")
	s.Equal(attempt("Ada@", "renamed@").status, http.StatusFound) // from now on the subject counts

	s.User("sol", policy.UserRole)
	s.Equal(attempt(`"42", "email": "Ada@example.test", "email_verified": true`, `"sol", "email": "sol@example.test"`).status, http.StatusFound) // verified in the user info, as a string
}
