package gitea

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

type issue struct {
	ID          int64      `json:"id"`
	Number      int        `json:"number"`
	Title       string     `json:"title"`
	State       git.State  `json:"state"`
	User        user       `json:"user"`
	Labels      []label    `json:"labels"`
	Assignees   []user     `json:"assignees"`
	Milestone   *milestone `json:"milestone"`
	Comments    int        `json:"comments"`
	CreatedAt   time.Time  `json:"created_at"`
	UpdatedAt   time.Time  `json:"updated_at"`
	URL         string     `json:"html_url"`
	PullRequest *struct {
		Merged bool `json:"merged"`
	} `json:"pull_request"`
}

// issueWithBody is decoded only where the body is wanted: a list would copy them all.
type issueWithBody struct {
	issue
	Body string `json:"body"`
}

func (i issueWithBody) detail() git.IssueDetail {
	return git.IssueDetail{Issue: i.convert(), Body: i.Body}
}

func (i issue) id() string { return decimal(i.ID) }

func (i issue) wellFormed() bool {
	return i.Number > 0 && (i.State == git.Open || i.State == git.Closed) && !i.UpdatedAt.IsZero()
}

func (i issue) convert() git.Issue {
	out := git.Issue{
		Number: i.Number, Title: i.Title, State: i.State, Author: i.User.Login, Assignees: logins(i.Assignees),
		CommentCount: i.Comments, CreatedAt: i.CreatedAt.UTC(), UpdatedAt: i.UpdatedAt.UTC(), URL: i.URL,
	}
	if i.PullRequest != nil && i.PullRequest.Merged {
		out.State = git.Merged
	}
	for _, l := range i.Labels {
		out.Labels = append(out.Labels, l.Name)
	}
	if i.Milestone != nil {
		out.Milestone = &i.Milestone.Title
	}
	return out
}

func issueAt(repo string, number int) resource {
	return inRepo(repo, "/issues/%d", number).named("issue #%d", number)
}

// Issue implements git.IssueReader.
func (c *Client) Issue(ctx context.Context, repo string, number int) (git.IssueDetail, error) {
	found, err := get[issueWithBody](ctx, c, issueAt(repo, number))
	switch {
	case err != nil:
		return git.IssueDetail{}, err
	case found.Number != number:
		return git.IssueDetail{}, httpx.Malformed(false)
	case found.PullRequest != nil:
		return git.IssueDetail{}, git.NotAnIssue(number)
	}
	return found.detail(), nil
}

// Issues implements git.IssueReader.
func (c *Client) Issues(ctx context.Context, repo string, q git.IssueQuery) (capability.List[git.Issue], error) {
	query, exact := issueFilter(q)
	list, err := listing[issue, git.Issue]{
		resource: inRepo(repo, "/issues").with(query), limit: q.Limit, scan: !exact,
		keep: func(i issue) (git.Issue, bool) {
			converted := i.convert()
			return converted, i.PullRequest == nil && q.Matches(converted)
		},
	}.fetch(ctx, c)
	if envelope.CodeOf(err) == codeNotFound && q.Author+q.Assignee != "" {
		err = cmp.Or(c.unknownUser(ctx, repo, q), err)
	}
	return list, err
}

// issueFilter returns as much of q as Gitea applies correctly, and whether that is all.
// It ignores an owner's label, splits names at commas, and wants every one of
// several labels that share a name.
func issueFilter(q git.IssueQuery) (query url.Values, exact bool) {
	query, exact = url.Values{"type": {"issues"}, "state": {string(q.State)}}, true
	var labels []string
	for _, l := range q.Labels {
		if len(l.Matches) == 1 && !l.Matches[0].Inherited && !strings.Contains(l.Name, ",") {
			labels = append(labels, l.Name)
		} else {
			exact = false
		}
	}
	var title string
	if m := q.Milestone; len(m.Matches) == 1 && !strings.Contains(m.Name, ",") {
		title = m.Name
	} else if m.Name != "" {
		exact = false
	}
	for name, value := range map[string]string{
		"labels": strings.Join(labels, ","), "milestones": title, "created_by": q.Author, "assigned_by": q.Assignee, "q": q.Search,
	} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if !q.Since.IsZero() {
		query.Set("since", q.Since.UTC().Format(time.RFC3339))
	}
	return query, exact
}
