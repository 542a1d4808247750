package daemon_test

import (
	"cmp"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// site is a gateway, as a program with an HTTP client sees it.
type site struct {
	*mosaictest.Harness
	*is.I
	t *testing.T
}

func newSite(t *testing.T, options ...mosaictest.Option) site {
	return site{mosaictest.New(t, append(options, mosaictest.Brokered())...), is.New(t), t}
}

type answer struct {
	status int
	header http.Header
	body   string
}

// send makes a request such as "GET /path", with headers as pairs.
func (s site) send(route, body string, headers ...string) answer {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.Daemon.URL+path, strings.NewReader(body))
	s.NoErr(err)
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = cmp.Or(req.Header.Get("Host"), req.Host)
	res, err := http.DefaultTransport.RoundTrip(req)
	s.NoErr(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	s.NoErr(err)
	return answer{res.StatusCode, res.Header, string(text)}
}

func (s site) as(token redact.Secret, route, body string) answer {
	s.t.Helper()
	return s.send(route, body, "Authorization", "Bearer "+token.Reveal())
}

func (s site) expect(a answer, status int, text string) {
	s.t.Helper()
	if a.status != status || !strings.Contains(a.body, text) {
		s.t.Errorf("want %d with %q, got %d: %s", status, text, a.status, a.body)
	}
}

func dataIn[T any](s site, a answer) T {
	s.t.Helper()
	var res envelope.Result[T]
	if err := json.Unmarshal([]byte(a.body), &res); err != nil || res.Status != envelope.Succeeded {
		s.t.Fatalf("%d: %s", a.status, a.body)
	}
	return res.Data
}

const (
	signUp = "POST /api/auth/sign-up/email"
	signIn = "POST /api/auth/sign-in/email"
	grace  = `{"name": "Grace", "email": "Grace@Example.test", "password": "a long password"}`
)

var openSignUp = mosaictest.WithDaemon(func(c *daemon.Config) { c.AllowSignUp = true })

func TestSignUpIsClosedAndNeverMakesAnAdmin(t *testing.T) {
	closed, s := newSite(t), newSite(t, openSignUp, mosaictest.WithGrants(policy.Rule{Lanes: []string{"*"}, Capabilities: []string{"git.issue.list"}}))
	closed.expect(closed.send(signUp, grace), 400, "EMAIL_PASSWORD_SIGN_UP_DISABLED")
	s.expect(s.send(signUp, strings.Replace(grace, "{", `{"role": "admin",`, 1)), 400, "FIELD_NOT_ALLOWED")
	s.expect(s.send(signUp, strings.Replace(grace, "a long password", "short", 1)), 400, "PASSWORD_TOO_SHORT")
	made := s.send(signUp, grace)
	s.expect(made, 200, `"email":"grace@example.test","name":"Grace","role":"user","emailVerified":false`)
	s.expect(s.send(signUp, grace), 422, "USER_ALREADY_EXISTS")
	token := made.header.Get("Set-Auth-Token")
	s.expect(s.as(redact.Secret(token), "GET /api/admin/users", ""), 403, "operators only")
	forge, _ := git.IssueList.Call(t.Context(), s.User("ada", policy.UserRole), git.ListInput{Repo: s.Repo})
	s.Equal(forge.Status, envelope.Denied) // "*" reaches no user

	s.NoErr(s.Daemon.Close())
	stored, _ := os.ReadFile(s.Daemon.State.Database())
	s.True(strings.Contains(string(stored), "grace@example.test"))
	s.True(!strings.Contains(string(stored), token) && !strings.Contains(string(stored), "a long password"))
}

func TestOtherSitesChangeNothing(t *testing.T) {
	s := newSite(t)
	cookie := "better-auth.session_token=" + s.TokenOf("root", policy.AdminRole).Reveal()
	s.expect(s.send("POST /api/admin/users", grace, "Cookie", cookie, "Origin", "https://other.example.test"), 403, "INVALID_ORIGIN")
	s.expect(s.send("POST /mcp", "{}", "Cookie", cookie, "Sec-Fetch-Site", "same-site"), 403, "INVALID_ORIGIN")
	s.expect(s.send("POST /api/auth/sign-out", "{}", "Cookie", cookie), 403, "MISSING_OR_NULL_ORIGIN")
	s.expect(s.send("GET /api/admin/users", "", "Cookie", cookie, "Host", "rebound.example.test"), 403, "--public-url")
	for _, target := range []string{"https://other.example.test", "//other.example.test", `/\\other.example.test`, "javascript:x"} {
		s.expect(s.send(signIn, `{"callbackURL": "`+target+`"}`), 403, "INVALID_CALLBACK_URL")
	}
	s.expect(s.send("POST /api/admin/users", grace, "Cookie", cookie, "Origin", s.Daemon.URL), 200, "grace@example.test")
}

func TestGuessesAreLimitedButLockNobodyElseOut(t *testing.T) {
	s := newSite(t)
	s.User("ada", policy.UserRole)
	right := `{"email": "ada@example.test", "password": "` + mosaictest.Password.Reveal() + `"}`
	for range 3 {
		s.expect(s.send(signIn, grace), 401, "INVALID_EMAIL_OR_PASSWORD")
	}
	s.expect(s.send(signIn, grace), 429, "wait ten seconds")
	for range 5 {
		s.expect(s.send(signIn, right), 200, `"token"`)
	}
}

func TestTheLastAdminStays(t *testing.T) {
	s := newSite(t)
	root, path := s.TokenOf("root", policy.AdminRole), " /api/admin/users/root@example.test"
	for route, body := range map[string]string{"DELETE" + path: "", "POST" + path + "/ban": "", "PATCH" + path + "/role": `{"role": "user"}`} {
		s.expect(s.as(root, route, body), 409, "last admin")
	}
	s.User("second", policy.AdminRole)
	s.expect(s.as(root, "PATCH"+path+"/role", `{"role": "user"}`), 200, `"role":"user"`)
	s.expect(s.as(root, "GET /api/admin/users", ""), 403, "denied")
}

func TestALinkWorksOnce(t *testing.T) {
	s := newSite(t)
	ada := s.TokenOf("ada", policy.UserRole)
	link := dataIn[account.Link](s, s.as(s.TokenOf("root", policy.AdminRole), "POST /api/admin/users/ada@example.test/link", ""))
	_, token, _ := strings.Cut(link.URL, "token=")
	s.expect(s.send("GET /api/auth/verify-email?token="+token, ""), 400, "INVALID_TOKEN") // it is for another purpose
	reset := `{"token": "` + token + `", "newPassword": "another password"}`
	s.expect(s.send("POST /api/auth/reset-password", reset), 200, "true")
	s.expect(s.send("POST /api/auth/reset-password", reset), 400, "INVALID_TOKEN")
	s.expect(s.as(ada, "GET /api/auth/get-session", ""), 200, "null")
}

func TestADemotionEndsAnOpenStream(t *testing.T) {
	s := newSite(t)
	s.User("second", policy.AdminRole)
	demoted := false
	ctx := capability.WithProgress(t.Context(), func(envelope.Progress) (err error) {
		if !demoted {
			demoted = true
			_, err = account.UserRole.Call(t.Context(), s.As(mosaictest.Operator), account.RoleInput{UserInput: account.UserInput{ID: "root@example.test"}, Role: policy.UserRole})
		}
		return err
	})
	res, _ := audit.EventList.Call(ctx, s.User("root", policy.AdminRole), audit.ListInput{Following: capability.Following{Follow: true}})
	s.True(demoted && res.Has("call.cancelled"))
}

func TestASeatsTokenCanBeRevoked(t *testing.T) {
	s := newSite(t)
	const whoami = `{"request": {"schemaVersion": 1, "capabilityId": "identity.whoami"}}`
	operator, seat := s.As(mosaictest.Operator), identity.SeatInput{Seat: policy.Implementer}
	made, err := identity.TokenCreate.Call(t.Context(), operator, seat, capability.WithKey("k"))
	s.NoErr(err)
	again, _ := identity.TokenCreate.Call(t.Context(), operator, seat, capability.WithKey("k"))
	s.True(again.Has("operation.confidential") && again.Data.Value == "")
	s.expect(s.as(redact.Secret(made.Data.Value), "POST /v1/invoke", whoami), 200, `"kind":"seat","name":"implementer"`)
	_, err = identity.TokenRevoke.Call(t.Context(), operator, identity.TokenInput{ID: made.Data.ID})
	s.NoErr(err)
	s.expect(s.as(redact.Secret(made.Data.Value), "POST /v1/invoke", whoami), 401, "identity.required")
}

func TestBeyondLoopbackNeedsTLS(t *testing.T) {
	for want, gateway := range map[string]daemon.Gateway{
		"passwords need TLS":                {Listen: "0.0.0.0:0"},
		"--behind-proxy needs --public-url": {Listen: "127.0.0.1:0", BehindProxy: true},
		"--public-url must be":              {Listen: "127.0.0.1:0", PublicURL: "http://mosaic.example.test"},
	} {
		_, err := daemon.Start(t.Context(), daemon.Config{StateDir: t.TempDir(), Host: mosaictest.New(t).Host, Gateway: gateway})
		is.New(t).True(err != nil && strings.Contains(err.Error(), want))
	}
}
