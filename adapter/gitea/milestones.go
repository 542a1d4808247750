package gitea

import (
	"context"
	"net/url"

	"github.com/mosaicstack/mosaic/capability/git"
)

type milestone struct {
	ID    int64  `json:"id"`
	Title string `json:"title"`
}

func (m milestone) id() int64        { return m.ID }
func (m milestone) wellFormed() bool { return m.ID > 0 }

func (m milestone) convert() git.Milestone { return git.Milestone{ID: m.ID, Title: m.Title} }

// Milestones implements git.Vocabulary.
func (c *Client) Milestones(ctx context.Context, repo string) ([]git.Milestone, error) {
	return all(ctx, c, inRepo(repo, "/milestones").with(url.Values{"state": {"all"}}), milestone.convert)
}
