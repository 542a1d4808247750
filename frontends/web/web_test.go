package web_test

import (
	"encoding/csv"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/matryer/is"
	"golang.org/x/net/html"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/internal/sample"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/frontends/web"
	"github.com/mosaicstack/mosaic/policy"
)

// browser has a session, and no JavaScript.
type browser struct {
	*mosaictest.Harness
	t      *testing.T
	header http.Header
}

func newBrowser(t *testing.T) browser {
	t.Parallel()
	h := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithModel(sample.Script),
		mosaictest.WithDaemon(func(c *daemon.Config) { c.Mounts = []daemon.Mount{web.Mount} }))
	return browser{Harness: h, t: t}.with(h.TokenOf("root", policy.AdminRole))
}

func (b browser) with(token redact.Secret) browser {
	b.header = http.Header{"Cookie": {"better-auth.session_token=" + token.Reveal()}, "Content-Type": {"application/x-www-form-urlencoded"}}
	return b
}

func (b browser) fill() *sample.Filled {
	return sample.Site{Stage: b.t, State: b.Daemon.State, URL: b.Daemon.URL, Forge: b.Forge.Repo, Network: b.Forge.Proxy}.Fill(b.t.Context())
}

// answer is a response with its body read.
type answer struct {
	status int
	header http.Header
	body   string
}

func (b browser) ask(method, path string, form url.Values) answer {
	b.t.Helper()
	req, err := http.NewRequestWithContext(b.t.Context(), method, b.Daemon.URL+path, strings.NewReader(form.Encode()))
	is.New(b.t).NoErr(err)
	req.Header = b.header
	res, err := http.DefaultTransport.RoundTrip(req)
	is.New(b.t).NoErr(err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	is.New(b.t).NoErr(err)
	return answer{res.StatusCode, res.Header, string(body)}
}

func (b browser) get(path string) answer { return b.ask(http.MethodGet, path, nil) }

// form returns the first values of the last form that calls a capability.
func (a answer) form(id string) (found url.Values) {
	document, _ := html.Parse(strings.NewReader(a.body))
	var values url.Values
	for node := range document.Descendants() {
		attributes := map[string]string{}
		for _, attribute := range node.Attr {
			attributes[attribute.Key] = attribute.Val
		}
		if node.Data == "textarea" && node.FirstChild != nil {
			attributes["value"] = strings.ReplaceAll(node.FirstChild.Data, "\n", "\r\n")
		}
		if node.Type == html.ElementNode && node.Data == "form" {
			values = url.Values{}
		} else if values != nil && attributes["name"] != "" && attributes["type"] != "checkbox" {
			values.Set(attributes["name"], attributes["value"])
		}
		if values.Get("_do") == id {
			found = values
		}
	}
	return found
}

func (b browser) projects() []brain.Project {
	res, err := brain.ProjectList.Call(b.t.Context(), b.As(mosaictest.Operator), capability.Everything)
	is.New(b.t).NoErr(err)
	return res.Data.Items
}

func TestEveryPageIsDrawnForAnAdminAndShowsAUserNothingOfIt(t *testing.T) {
	b := newBrowser(t)
	f := b.fill()
	admin, user, stranger := b.with(f.Token), b.with(b.TokenOf("bo", policy.UserRole)), b.with("")
	private := regexp.MustCompile(`builder-|Release 2\.0|Ada Okafor|Tuesdays|release going|empty config`)
	for name, path := range f.Pages() {
		if page := admin.get(path); page.status != http.StatusOK || !strings.Contains(page.header.Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s for an admin: %d\n%.400s", name, page.status, page.body)
		}
		if page := user.get(path); page.status >= 500 || private.MatchString(page.body) || strings.Contains(page.body, `href="/policy">`+"<svg") {
			t.Errorf("%s for a user: %d, with %q\n%.400s", name, page.status, private.FindString(page.body), page.body)
		}
		if page := stranger.get(path); !strings.HasPrefix(page.header.Get("Location"), "/sign-in") {
			t.Errorf("%s for a stranger: %d", name, page.status)
		}
	}
	is.New(t).True(private.MatchString(admin.get("/").body))
	is.New(t).Equal(admin.get("/no/such/page").status, http.StatusNotFound)
	is.New(t).Equal(admin.get("/missions/nothing").status, http.StatusNotFound)
}

func TestAFormPostedTwiceWritesOnce(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	form := b.get("/projects").form(brain.ProjectCreate.ID)
	form.Set("title", "Once")
	var first, second answer
	_ = capability.Together(
		func() error { first = b.ask(http.MethodPost, "/projects", form); return nil },
		func() error { second = b.ask(http.MethodPost, "/projects", form); return nil })
	is.Equal(len(b.projects()), 1)
	is.Equal(first.header.Get("Location"), "/projects/"+b.projects()[0].ID)
	is.Equal(second.header.Get("Location"), first.header.Get("Location"))

	form.Set("title", "After the Back button")
	b.ask(http.MethodPost, "/projects", form)
	is.Equal(len(b.projects()), 2)
}

func TestARefusedFormKeepsItsTextButNoSecret(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	form := b.get("/settings/users").form(account.UserCreate.ID)
	form.Set("name", `"><b>Bo`)
	form.Set("email", "no address")
	form.Set("password", "a long password")
	page := b.ask(http.MethodPost, "/settings/users", form)
	is.Equal(page.status, http.StatusBadRequest)
	is.Equal(page.form(account.UserCreate.ID).Get("name"), `"><b>Bo`)
	is.True(strings.Contains(page.body, `aria-invalid="true"`) && !strings.Contains(page.body, "a long password"))
}

func TestAnEditSendsOnlyWhatWasChanged(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	made, err := brain.ProjectCreate.Call(t.Context(), b.As(mosaictest.Operator), brain.Texts{Title: "Old", Description: "\nTwo\nlines"})
	is.NoErr(err)
	path := "/projects/" + made.Data.ID
	mine, theirs := b.get(path).form(brain.ProjectUpdate.ID), b.get(path).form(brain.ProjectUpdate.ID)
	theirs.Set("description", "")
	theirs.Set("remove_description", "true")
	b.ask(http.MethodPost, path, theirs)
	mine.Set("title", "New")
	b.ask(http.MethodPost, path, mine)
	is.Equal(b.projects()[0].Title+"|"+b.projects()[0].Description, "New|")
}

func TestAnotherSiteChangesNothing(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	form := b.get("/projects").form(brain.ProjectCreate.ID)
	form.Set("title", "Planted")
	form.Set("_then", "//elsewhere.example.test")
	b.get("/projects?" + form.Encode())
	for name, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://elsewhere.example.test"} {
		b.header.Set(name, value)
		is.Equal(b.ask(http.MethodPost, "/projects", form).status, http.StatusForbidden)
		is.Equal(b.ask(http.MethodPost, "/sign-out", nil).status, http.StatusForbidden)
		b.header.Del(name)
	}
	is.Equal(len(b.projects()), 0)
	is.Equal(b.ask(http.MethodPost, "/projects", form).header.Get("Location"), "/projects") // from here it works, and leads nowhere else
}

func TestAResetLinkSetsAPassword(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	shown := b.ask(http.MethodPost, "/settings/users", b.get("/settings/users").form(account.UserLink.ID))
	link := regexp.MustCompile(`/reset-password\?token=\w+`).FindString(shown.body)
	b = b.with("")
	form := b.get(link).form(account.Reset.ID)
	form.Set("password", "another password")
	is.Equal(b.ask(http.MethodPost, link, form).header.Get("Location"), "/sign-in")
	in := b.ask(http.MethodPost, "/sign-in?next=/audit", url.Values{"email": {mosaictest.Email("root")}, "password": {"another password"}})
	is.Equal(in.header.Get("Location"), "/audit")
	b.header.Set("Cookie", strings.Split(in.header.Get("Set-Cookie"), ";")[0])
	is.Equal(b.get("/audit").status, http.StatusOK)
}

func TestAnApprovalWarnsOfAPullRequestThatHasMoved(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	f := b.fill()
	const warning = "has changed since this was asked"
	is.True(!strings.Contains(b.get("/approvals/"+f.Approval).body, warning))
	b.Forge.Commit("builder-1/empty-config", "late.txt", "a\u202eb\n")
	page := b.get("/approvals/" + f.Approval).body
	is.True(strings.Contains(page, warning) && strings.Contains(page, "a⟨U&#43;202E⟩b"))
	b.ask(http.MethodPost, "/approvals/"+f.Approval, answer{body: page}.form("approval.request.approve"))
	page = b.get("/approvals/" + f.Approval).body
	is.True(strings.Contains(page, ">approved<") && strings.Contains(page, warning))
}

func TestTheTrailHidesOnlyItsViewersOwnBrowsing(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	_, err := git.IssueList.Call(t.Context(), b, git.ListInput{Repo: b.Repo}, capability.WithCorrelationID("dashboard"))
	is.NoErr(err)
	b.get("/projects")
	for _, path := range []string{"/audit", "/audit/export.ndjson"} {
		body := b.get(path).body
		is.True(strings.Contains(body, git.IssueList.ID) && !strings.Contains(body, brain.ProjectList.ID))
		is.True(strings.Contains(b.get(path+"?browsing=on").body, brain.ProjectList.ID))
	}
}

func TestAnExportHoldsNoFormula(t *testing.T) {
	b, is := newBrowser(t), is.New(t)
	_, err := brain.ProjectCreate.Call(t.Context(), b.As(policy.Orchestrator), brain.Texts{Title: "=1+1;=2+2"})
	is.NoErr(err)
	export := b.get("/audit/export.csv?seat=orchestrator&status=succeeded")
	rows, err := csv.NewReader(strings.NewReader(export.body)).ReadAll()
	is.NoErr(err)
	is.Equal(len(rows), 2)
	is.Equal(rows[1][8], `{"title":"=1+1\u003b=2+2"}`)
	is.Equal(b.get("/audit/export.csv?since=someday").status, http.StatusBadRequest)
}
