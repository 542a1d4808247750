package gitea

import (
	"cmp"
	"context"
	"net/url"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

type pull struct {
	issueWithBody
	Draft       bool   `json:"draft"`
	Mergeable   bool   `json:"mergeable"`
	Merged      bool   `json:"merged"`
	MergeCommit string `json:"merge_commit_sha"`
	MergedBy    user   `json:"merged_by"`
	MergeBase   string `json:"merge_base"`
	Head        end    `json:"head"`
	Base        end    `json:"base"`
}

// end is a pull request's head or base.
type end struct {
	// Label is the branch's name even after it is deleted, which ref is not.
	Label  string `json:"label"`
	SHA    string `json:"sha"`
	RepoID int64  `json:"repo_id"`
	Repo   struct {
		FullName string `json:"full_name"`
		Style    string `json:"default_merge_style"`
	} `json:"repo"`
}

func (p pull) wellFormed() bool { return p.issue.wellFormed() && p.Base.Label != "" }

func (p pull) convert() git.Pull {
	out := git.Pull{Issue: p.issue.convert(), Draft: p.Draft, Head: p.Head.Label, HeadSHA: p.Head.SHA, Base: p.Base.Label}
	if p.Merged {
		out.State, out.MergeCommit, out.MergedBy = git.Merged, p.MergeCommit, p.MergedBy.Login
	}
	if p.Head.RepoID != p.Base.RepoID {
		out.Fork = cmp.Or(p.Head.Repo.FullName, "(deleted)")
	}
	return out
}

func (p pull) detail() git.PullDetail {
	return git.PullDetail{
		Pull: p.convert(), Body: p.Body, Empty: p.MergeBase == p.Head.SHA, Method: git.MergeMethod(p.Base.Repo.Style),
		Clean: p.Mergeable || p.Draft, // Gitea calls every draft unmergeable, and so hides its conflicts
	}
}

func pullAt(repo string, number int, below string) resource {
	return inRepo(repo, "/pulls/%d%s", number, below).named("pull request #%d", number)
}

// Pull implements git.PullReader.
func (c *Client) Pull(ctx context.Context, repo string, number int) (git.PullDetail, error) {
	found, err := get[pull](ctx, c, pullAt(repo, number, ""))
	if err == nil && found.Number != number {
		err = httpx.Malformed(false)
	}
	return found.detail(), c.unlessAnIssue(ctx, repo, number, err)
}

// unlessAnIssue returns err, or NotAPull if that is why a pull request was not found.
func (c *Client) unlessAnIssue(ctx context.Context, repo string, number int, err error) error {
	if envelope.CodeOf(err) == codeNotFound {
		if _, why := c.PullThread(ctx, repo, number); envelope.StatusOf(why) == envelope.Invalid {
			return why
		}
	}
	return err
}

// PullThread implements git.PullReader.
func (c *Client) PullThread(ctx context.Context, repo string, number int) (git.Issue, error) {
	found, err := get[issue](ctx, c, issueAt(repo, number).named("pull request #%d", number))
	if err == nil && found.PullRequest == nil {
		err = git.NotAPull(number)
	}
	return found.convert(), err
}

// Pulls implements git.PullReader. Gitea ignores a head, and cannot tell merged from closed.
func (c *Client) Pulls(ctx context.Context, repo string, q git.PullQuery) (capability.List[git.Pull], error) {
	query := url.Values{"state": {string(q.State)}, "base_branch": {q.Base}, "poster": {q.Author}}
	if q.State == git.Merged {
		query.Set("state", string(git.Closed))
	}
	list, err := listing[pull, git.Pull]{
		resource: inRepo(repo, "/pulls").with(query), limit: q.Limit, scan: q.State == git.Merged || q.Head != "" || len(q.Labels) > 0,
		keep: func(p pull) (git.Pull, bool) { converted := p.convert(); return converted, q.Matches(converted) },
	}.fetch(ctx, c)
	if envelope.CodeOf(err) == "provider.refused" && q.Author != "" {
		known, _ := c.Assignees(ctx, repo) // only to suggest a name
		err = git.UnknownUser("author", q.Author, known)
	}
	return list, err
}

// OpenPull implements git.PullReader. Gitea's own route is quick, but where there have
// been several between the two branches it may answer with a closed one.
func (c *Client) OpenPull(ctx context.Context, repo, head, base string) (git.PullDetail, error) {
	r := inRepo(repo, "/pulls/%s/%s", url.PathEscape(base), escapePath(head)).named("an open pull request from %s", head)
	found, err := get[pull](ctx, c, r)
	if err != nil || found.State == git.Open {
		return found.detail(), err
	}
	open, err := c.Pulls(ctx, repo, git.PullQuery{State: git.Open, Head: head, Base: base, Limit: maxRows})
	for _, p := range open.Items {
		if p.Fork == "" {
			return c.Pull(ctx, repo, p.Number)
		}
	}
	return git.PullDetail{}, cmp.Or(err, r.notFound())
}
