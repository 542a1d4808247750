package gitea

import (
	"context"
	"net/http"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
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

// Comments implements git.Commenter. Gitea does not page this list, and answers 500 for
// a number that it does not have.
func (c *Client) Comments(ctx context.Context, repo string, number int) ([]git.Comment, error) {
	found, err := get[rows[comment]](ctx, c, thread(repo, number))
	if envelope.CodeOf(err) == "provider.error" {
		if _, why := c.read(ctx, issueAt(repo, number).named("#%d", number)); envelope.CodeOf(why) == codeNotFound {
			err = why
		}
	}
	return convertAll(found, comment.convert), err
}

// AddComment implements git.Commenter.
func (c *Client) AddComment(ctx context.Context, repo string, number int, body capability.Private) (git.Comment, error) {
	stored, err := send[comment](ctx, c, http.MethodPost, thread(repo, number), text{string(body)})
	return stored.convert(), err
}

func commentAt(repo string, id int64) resource {
	return inRepo(repo, "/issues/comments/%d", id).named("the comment %d", id)
}

// Comment implements git.CommentEditor. For an event or a comment on a line, Gitea answers 204.
func (c *Client) Comment(ctx context.Context, repo string, id int64) (git.Comment, error) {
	reply, err := c.read(ctx, commentAt(repo, id))
	if reply.Status == http.StatusNoContent {
		err = envelope.Invalid.New("comment.not_plain", "%d belongs to a review or an event, and only plain comments can be changed; see `mosaic git comment list`", id).At("id")
	}
	found, err := decode[comment](reply, err, false)
	return found.convert(), err
}

// EditComment implements git.CommentEditor.
func (c *Client) EditComment(ctx context.Context, repo string, id int64, body capability.Private) (git.Comment, error) {
	stored, err := send[comment](ctx, c, http.MethodPatch, commentAt(repo, id), text{string(body)})
	return stored.convert(), err
}

// DeleteComment implements git.CommentEditor.
func (c *Client) DeleteComment(ctx context.Context, repo string, id int64) error {
	return c.remove(ctx, commentAt(repo, id))
}
