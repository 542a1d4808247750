package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

type review struct {
	ID          int64     `json:"id"`
	User        user      `json:"user"`
	State       string    `json:"state"`
	Body        string    `json:"body"`
	Commit      string    `json:"commit_id"`
	Official    bool      `json:"official"`
	Dismissed   bool      `json:"dismissed"`
	Comments    int       `json:"comments_count"`
	SubmittedAt time.Time `json:"submitted_at"`
	URL         string    `json:"html_url"`
}

// events holds Gitea's words for the verdicts. It takes any other, such as APPROVE, for a draft.
var events = [...]struct {
	verdict git.Verdict
	word    string
}{{git.Approve, "APPROVED"}, {git.RequestChanges, "REQUEST_CHANGES"}, {git.CommentOnly, "COMMENT"}, {git.Unsent, "PENDING"}}

func (r review) wellFormed() bool { return r.ID > 0 }

// convert leaves the verdict empty for a request for a review, which Gitea lists too.
func (r review) convert() git.Review {
	out := git.Review{Body: r.Body, Standing: git.Standing{
		ID: r.ID, Author: r.User.Login, Commit: r.Commit, Counts: r.Official && !r.Dismissed,
		LineComments: r.Comments, SubmittedAt: r.SubmittedAt.UTC(), URL: r.URL,
	}}
	for _, e := range events {
		if e.word == r.State {
			out.Verdict = e.verdict
		}
	}
	return out
}

// Reviews implements git.Reviewer. Asked for no page, Gitea sends them all; its pages
// cannot be walked, because its total counts others' hidden drafts.
func (c *Client) Reviews(ctx context.Context, repo string, number int) ([]git.Review, error) {
	found, err := get[rows[review]](ctx, c, pullAt(repo, number, "/reviews"))
	if err == nil {
		err = c.upholdObjections(ctx, repo, found)
	}
	return slices.DeleteFunc(convertAll(found, review.convert), func(r git.Review) bool { return r.Verdict == "" }), err
}

// upholdObjections makes every request for changes by one of the repository's writers
// count. Gitea stops counting it once its reviewer is asked to look again, which the
// pull request's own author may do.
func (c *Client) upholdObjections(ctx context.Context, repo string, reviews []review) error {
	lapsed := func(r review) bool { return !r.Official && !r.Dismissed && r.convert().Verdict == git.RequestChanges }
	if !slices.ContainsFunc(reviews, lapsed) {
		return nil
	}
	writers, err := c.Assignees(ctx, repo)
	for i, r := range reviews {
		if lapsed(r) {
			reviews[i].Official = slices.Contains(writers, r.User.Login)
		}
	}
	return err
}

type lineComment struct {
	comment
	Path     string `json:"path"`
	NewLine  int    `json:"position"`
	OldLine  int    `json:"original_position"`
	Resolver *user  `json:"resolver"`
}

func (l lineComment) convert() git.LineComment {
	out := git.LineComment{Comment: l.comment.convert(), Path: l.Path, Line: cmp.Or(l.NewLine, l.OldLine), Side: git.NewSide, Resolved: l.Resolver != nil}
	if l.NewLine == 0 {
		out.Side = git.OldSide
	}
	return out
}

// LineComments implements git.Reviewer.
func (c *Client) LineComments(ctx context.Context, repo string, number int, review int64) ([]git.LineComment, error) {
	found, err := get[rows[lineComment]](ctx, c, pullAt(repo, number, fmt.Sprintf("/reviews/%d/comments", review)))
	return convertAll(found, lineComment.convert), err
}

type remark struct {
	Path    string             `json:"path"`
	Body    capability.Private `json:"body"`
	NewLine int                `json:"new_position,omitzero"`
	OldLine int                `json:"old_position,omitzero"`
}

func remarked(r git.Remark) remark {
	if r.Side == git.OldSide {
		return remark{Path: r.Path, Body: r.Body, OldLine: r.Line}
	}
	return remark{Path: r.Path, Body: r.Body, NewLine: r.Line}
}

// AddReview implements git.Reviewer.
func (c *Client) AddReview(ctx context.Context, repo string, number int, draft git.ReviewDraft) (git.Review, error) {
	body := struct {
		Event    string             `json:"event"`
		Commit   string             `json:"commit_id"`
		Body     capability.Private `json:"body"`
		Comments []remark           `json:"comments"`
	}{Commit: draft.Commit, Body: draft.Body, Comments: convertAll(draft.Remarks, remarked)}
	for _, e := range events {
		if e.verdict == draft.Verdict {
			body.Event = e.word
		}
	}
	stored, err := send[review](ctx, c, http.MethodPost, pullAt(repo, number, "/reviews"), body)
	return stored.convert(), err
}
