package gitea

import (
	"context"
	"net/http"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

type comment struct {
	ID        int64     `json:"id"`
	User      user      `json:"user"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	URL       string    `json:"html_url"`
}

func (c comment) wellFormed() bool { return c.ID > 0 && c.URL != "" && !c.CreatedAt.IsZero() }

func (c comment) convert() git.Comment {
	return git.Comment{ID: c.ID, Author: c.User.Login, Body: c.Body, CreatedAt: c.CreatedAt.UTC(), UpdatedAt: c.UpdatedAt.UTC(), URL: c.URL}
}

type text struct {
	Body string `json:"body"`
}

func thread(repo string, number int) resource {
	return inRepo(repo, "/issues/%d/comments", number).named("#%d", number)
}

// Comments implements git.Commenter. Gitea does not page this list.
func (c *Client) Comments(ctx context.Context, repo string, number int) ([]git.Comment, error) {
	found, err := get[rows[comment]](ctx, c, thread(repo, number))
	comments := make([]git.Comment, len(found))
	for i, row := range found {
		comments[i] = row.convert()
	}
	return comments, err
}

// AddComment implements git.Commenter.
func (c *Client) AddComment(ctx context.Context, repo string, number int, body capability.Private) (git.Comment, error) {
	stored, err := send[comment](ctx, c, http.MethodPost, thread(repo, number), text{string(body)})
	return stored.convert(), err
}
