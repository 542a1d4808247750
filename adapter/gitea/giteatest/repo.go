package giteatest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/git/gittest"
)

// Failer is told when seeding fails. A *testing.T is one.
type Failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Repo is a repository to seed and inspect. It talks to the server directly, past any
// fault proxy.
type Repo struct {
	Server *Server

	t        Failer
	fullName string
	// branches holds those that Commit has made.
	branches []string
	// runner holds the headers of the stand-in runner, once it is registered.
	runner http.Header
}

var _ gittest.Seeder = (*Repo)(nil)

// NewRepo makes a private repository: acme/widgets, then acme/widgets-2 and so on.
func (s *Server) NewRepo(t Failer) *Repo {
	t.Helper()
	name := "widgets"
	if n := s.repos.Add(1); n > 1 {
		name = fmt.Sprintf("widgets-%d", n)
	}
	r := &Repo{Server: s, t: t, fullName: Org + "/" + name}
	r.Call(Admin, http.MethodPost, "/orgs/"+Org+"/repos", struct {
		Name          string `json:"name"`
		Private       bool   `json:"private"`
		AutoInit      bool   `json:"auto_init"`
		DefaultBranch string `json:"default_branch"`
	}{name, true, true, "main"}, nil)
	for _, login := range []string{Alice, Bob} {
		r.Permit(login, "write")
	}
	return r
}

// Call makes an API request as an account. A leading ~ in path stands for the
// repository. in and out are JSON values, or nil.
func (r *Repo) Call(account, method, path string, in, out any) {
	r.t.Helper()
	if path[0] == '~' {
		path = "/repos/" + r.fullName + path[1:]
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := r.Server.request(ctx, account, method, path, in, out); err != nil {
		r.t.Fatalf("seeding the forge: %v", err)
	}
}

func (s *Server) request(ctx context.Context, account, method, path string, in, out any) error {
	return exchange(ctx, method, s.URL+"/api/v1"+path, http.Header{"Authorization": {"token " + s.Tokens[account].Reveal()}}, in, out)
}

func exchange(ctx context.Context, method, url string, header http.Header, in, out any) error {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in)
	}
	req, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/json")
	res, err := seeder.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if body, err = io.ReadAll(res.Body); err != nil || res.StatusCode/100 != 2 {
		return fmt.Errorf("%s %s: %s: %.300s", method, req.URL.Path, res.Status, body)
	}
	if out == nil {
		return nil
	}
	return json.Unmarshal(body, out)
}

// created holds what tests need of anything new.
type created struct {
	ID     int64 `json:"id"`
	Number int   `json:"number"`
}

func (r *Repo) create(account, path string, in any) (out created) {
	r.t.Helper()
	r.Call(account, http.MethodPost, path, in, &out)
	return out
}

// FullName returns owner/name.
func (r *Repo) FullName() string { return r.fullName }

// AddIssue opens an issue, by default as Alice, and returns its number.
func (r *Repo) AddIssue(seed gittest.Issue) int {
	r.t.Helper()
	return r.create(cmp.Or(seed.Author, Alice), "~/issues", seed).Number
}

// CloseIssue closes an issue.
func (r *Repo) CloseIssue(number int) {
	r.Call(Alice, http.MethodPatch, fmt.Sprintf("~/issues/%d", number), map[string]string{"state": "closed"}, nil)
}

// AddPull opens a pull request from a new branch, and returns its number.
func (r *Repo) AddPull(branch string) int {
	r.create(Alice, "~/branches", map[string]string{"new_branch_name": branch})
	r.branches = append(r.branches, branch)
	return r.OpenPull(branch, "main")
}

// AddLabel makes a label of the repository, and returns its id.
func (r *Repo) AddLabel(name string) int64 {
	return r.create(Alice, "~/labels", map[string]string{"name": name, "color": "#336699"}).ID
}

// AddOwnerLabel makes a label of the organisation, and returns its id.
func (r *Repo) AddOwnerLabel(name string) int64 {
	return r.create(Admin, "/orgs/"+Org+"/labels", map[string]string{"name": name, "color": "#996633"}).ID
}

// AddMilestone makes a milestone, and returns its id.
func (r *Repo) AddMilestone(title string) int64 {
	return r.create(Alice, "~/milestones", map[string]string{"title": title}).ID
}

// AddComment comments as an account, and returns the comment's id.
func (r *Repo) AddComment(number int, account, body string) int64 {
	return r.create(account, fmt.Sprintf("~/issues/%d/comments", number), map[string]string{"body": body}).ID
}

// Comments returns the text of each comment on an issue, oldest first.
func (r *Repo) Comments(number int) (bodies []string) {
	var comments []struct {
		Body string `json:"body"`
	}
	r.Call(Alice, http.MethodGet, fmt.Sprintf("~/issues/%d/comments", number), nil, &comments)
	for _, c := range comments {
		bodies = append(bodies, c.Body)
	}
	return bodies
}

// Rename gives the repository another name under the same owner.
func (r *Repo) Rename(name string) {
	r.Call(Admin, http.MethodPatch, "~", map[string]string{"name": name}, nil)
	r.fullName = Org + "/" + name
}

// seeder has connections of its own, since any test's server closes the default transport's as it ends.
var seeder = &http.Client{Transport: &http.Transport{IdleConnTimeout: 10 * time.Second}}
