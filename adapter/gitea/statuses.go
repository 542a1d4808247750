package gitea

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

type status struct {
	ID int64 `json:"id,omitzero"`
	// Gitea is given a state, and returns it as status.
	State       string `json:"state,omitzero"`
	Status      string `json:"status,omitzero"`
	Context     string `json:"context"`
	Description string `json:"description"`
	URL         string `json:"target_url"`
}

func (s status) id() string       { return s.Context }
func (s status) wellFormed() bool { return s.ID > 0 }

func (c *Client) check(s status) git.Check {
	out := git.Check{ID: s.ID, State: git.Pending, Context: s.Context, Description: s.Description, URL: s.URL}
	switch s.Status { // it stores any word, and one that it does not know is not green
	case "success", "warning":
		out.State = git.Success
	case "failure", "error":
		out.State = git.Failure
	case "skipped":
		out.State = git.Skipped
	}
	if base, err := url.Parse(c.base); err == nil && strings.HasPrefix(s.URL, "/") { // Actions gives only a path
		out.URL = base.Scheme + "://" + base.Host + s.URL
	}
	return out
}

// combined is one page of a commit's latest statuses. Its own state and total cover
// only that page, so they are not read.
type combined struct {
	SHA      string       `json:"sha"`
	Statuses rows[status] `json:"statuses"`
}

func (s combined) wellFormed() bool {
	return s.SHA != "" && (s.Statuses == nil || s.Statuses.wellFormed())
}

func statusOf(repo, ref string) resource {
	return inRepo(repo, "/commits/%s/status", url.PathEscape(ref)).named("the branch, tag or commit %s", ref)
}

func openCombined(reply httpx.Reply) (page[status], error) {
	found, err := decode[combined](reply, nil, false)
	if err != nil {
		return page[status]{}, err
	}
	return counted(reply, found.Statuses)
}

// Checks implements git.Checker. Further pages are read by SHA, since a branch can move.
func (c *Client) Checks(ctx context.Context, repo, ref string) (string, []git.Check, error) {
	reply, err := c.read(ctx, statusOf(repo, ref).with(url.Values{"page": {"1"}, "limit": {strconv.Itoa(pageSize)}}))
	found, err := decode[combined](reply, err, false)
	if err != nil || len(found.Statuses) == 0 {
		return found.SHA, nil, err
	}
	if p, err := counted(reply, found.Statuses); err != nil || p.total <= len(p.rows) {
		return found.SHA, convertAll(p.rows, c.check), err
	}
	list, err := listing[status, git.Check]{resource: statusOf(repo, found.SHA), limit: maxRows, keep: every(c.check), open: openCombined}.fetch(ctx, c)
	return found.SHA, list.Items, err
}

// SetCheck implements git.Checker.
func (c *Client) SetCheck(ctx context.Context, repo, sha string, check git.Check) (git.Check, error) {
	stored, err := send[status](ctx, c, http.MethodPost, inRepo(repo, "/statuses/%s", sha),
		status{State: string(check.State), Context: check.Context, Description: check.Description, URL: check.URL})
	return c.check(stored), err
}
