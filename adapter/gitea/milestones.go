package gitea

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/mosaicstack/mosaic/capability/git"
)

type milestone struct {
	ID           int64      `json:"id,omitzero"`
	Title        string     `json:"title"`
	Description  string     `json:"description"`
	State        git.State  `json:"state"`
	Due          *time.Time `json:"due_on,omitzero"`
	OpenIssues   int        `json:"open_issues,omitzero"`
	ClosedIssues int        `json:"closed_issues,omitzero"`
}

func (m milestone) id() string       { return decimal(m.ID) }
func (m milestone) wellFormed() bool { return m.ID > 0 }

func (m milestone) convert() git.Milestone {
	out := git.Milestone{ID: m.ID, Title: m.Title, Description: m.Description, State: m.State, OpenIssues: m.OpenIssues, ClosedIssues: m.ClosedIssues}
	if m.Due != nil {
		out.Due = new(m.Due.Format(time.DateOnly)) // in the server's zone, where it is the end of that day
	}
	return out
}

// Milestones implements git.Vocabulary.
func (c *Client) Milestones(ctx context.Context, repo string) ([]git.Milestone, error) {
	return all(ctx, c, inRepo(repo, "/milestones").with(url.Values{"state": {"all"}}), milestone.convert)
}

func (c *Client) putMilestone(ctx context.Context, method string, r resource, m git.Milestone) (git.Milestone, error) {
	body := milestone{Title: m.Title, Description: m.Description, State: m.State}
	if m.Due != nil {
		day, _ := time.Parse(time.DateOnly, *m.Due)
		body.Due = new(day.Add(11 * time.Hour)) // the same day in nearly every zone
	}
	stored, err := send[milestone](ctx, c, method, r, body)
	return stored.convert(), err
}

// CreateMilestone implements git.MilestoneWriter.
func (c *Client) CreateMilestone(ctx context.Context, repo string, m git.Milestone) (git.Milestone, error) {
	return c.putMilestone(ctx, http.MethodPost, inRepo(repo, "/milestones"), m)
}

// EditMilestone implements git.MilestoneWriter.
func (c *Client) EditMilestone(ctx context.Context, repo string, m git.Milestone) (git.Milestone, error) {
	return c.putMilestone(ctx, http.MethodPatch, inRepo(repo, "/milestones/%d", m.ID).named("the milestone %q", m.Title), m)
}
