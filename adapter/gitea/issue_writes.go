package gitea

import (
	"context"
	"net/http"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

// fields is the body of a write to an issue or a pull request.
type fields struct {
	Title     string              `json:"title,omitzero"`
	Body      *capability.Private `json:"body,omitzero"`
	State     git.State           `json:"state,omitzero"`
	Labels    []int64             `json:"labels,omitempty"`
	Assignees *[]string           `json:"assignees,omitzero"`
	Milestone *int64              `json:"milestone,omitzero"`
	Head      string              `json:"head,omitzero"`
	Base      string              `json:"base,omitzero"`
}

func labelIDs(labels []git.Label) []int64 {
	return convertAll(labels, func(l git.Label) int64 { return l.ID })
}

func drafted(d git.Draft) fields {
	f := edited(git.Edit{Title: d.Title, Body: &d.Body, Assignees: &d.Assignees, Milestone: d.Milestone})
	f.Labels = labelIDs(d.Labels)
	return f
}

func edited(e git.Edit) fields {
	f := fields{Title: e.Title, Body: e.Body, State: e.State, Assignees: e.Assignees, Base: e.Base}
	if e.Milestone != nil {
		f.Milestone = &e.Milestone.ID
	}
	return f
}

// CreateIssue implements git.IssueWriter.
func (c *Client) CreateIssue(ctx context.Context, repo string, draft git.Draft) (git.IssueDetail, error) {
	stored, err := send[issueWithBody](ctx, c, http.MethodPost, inRepo(repo, "/issues"), drafted(draft))
	return stored.detail(), err
}

// EditIssue implements git.IssueWriter.
func (c *Client) EditIssue(ctx context.Context, repo string, number int, edit git.Edit) (git.IssueDetail, error) {
	stored, err := send[issueWithBody](ctx, c, http.MethodPatch, issueAt(repo, number), edited(edit))
	return stored.detail(), err
}

// AddLabels implements git.IssueWriter. It sends ids, since Gitea ignores a name that it
// does not know, and attaches every label that has one.
func (c *Client) AddLabels(ctx context.Context, repo string, number int, labels []git.Label) error {
	_, err := send[rows[label]](ctx, c, http.MethodPost, inRepo(repo, "/issues/%d/labels", number).named("#%d", number), fields{Labels: labelIDs(labels)})
	return err
}

// RemoveLabel implements git.IssueWriter.
func (c *Client) RemoveLabel(ctx context.Context, repo string, number int, l git.Label) error {
	return c.remove(ctx, inRepo(repo, "/issues/%d/labels/%d", number, l.ID).named("#%d", number))
}
