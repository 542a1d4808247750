package git

import (
	"context"
	"strconv"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// CommentInput is a new comment.
type CommentInput struct {
	Repo
	Number int                `json:"number" role:"target,positional" validate:"min=1" help:"Number of the issue or pull request"`
	Body   capability.Private `json:"body" role:"input" validate:"required" help:"The comment's text, up to 1 MiB"`
}

// IssueComment comments on an issue.
var IssueComment = capability.DefineWrite(capability.Spec{
	ID: "git.issue.comment", Summary: "Comment on an issue",
	Description: "The text is stored byte for byte, and at most once.",
	Examples: []string{
		"mosaic git issue comment 42 --input note.md",
		"echo 'Fixed in 3f2a1c9.' | mosaic git issue comment 42 --input - --idempotency-key fix-42",
	},
	Effect: capability.BoundedMutation, Credential: capability.SeatCredential, Scopes: []string{"write:issue", "read:user"},
}, func(ctx context.Context, w *capability.Write, forge Forge, in CommentInput) (Posted, error) {
	return capability.Once(ctx, w, postComment(forge, in.FullName, in.Number, in.Body, func(ctx context.Context) (Issue, error) {
		issue, err := forge.Issue(ctx, in.FullName, in.Number)
		return issue.Issue, err
	}))
})

// PullComment comments on a pull request.
var PullComment = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.comment", Summary: "Comment on a pull request",
	Description: "The text is stored byte for byte, and at most once. For comments on lines, see `git pr review`.",
	Examples:    []string{"mosaic git pr comment 7 --input note.md"},
}, "write:issue", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in CommentInput) (Posted, error) {
	return capability.Once(ctx, w, postComment(forge, in.FullName, in.Number, in.Body, func(ctx context.Context) (Issue, error) {
		return forge.PullThread(ctx, in.FullName, in.Number)
	}))
})

// commentMark is the thread as the forge reported it just before the send. The
// forge's own clock and count are used, so that ours need not agree with them.
type commentMark struct {
	Digest    string    `json:"digest"`
	UpdatedAt time.Time `json:"updatedAt"`
	Count     int       `json:"count"`
}

// precedes reports whether the comment at index in its thread came after the mark.
// Stamps are whole seconds, so within the mark's own second the position decides.
func (m commentMark) precedes(c Comment, index int) bool {
	return c.CreatedAt.After(m.UpdatedAt) || c.CreatedAt.Equal(m.UpdatedAt) && index >= m.Count
}

// postComment is the step that adds a comment to the thread that look reads.
func postComment(forge Commenter, repo string, number int, body capability.Private, look func(context.Context) (Issue, error)) capability.Step[commentMark, Posted] {
	return capability.Step[commentMark, Posted]{
		Name: "post the comment",
		Prepare: func(ctx context.Context) (commentMark, error) {
			thread, err := look(ctx)
			return commentMark{body.Digest(), thread.UpdatedAt, thread.CommentCount}, err
		},
		Send: func(ctx context.Context, mark commentMark) (Posted, error) {
			comment, err := forge.AddComment(ctx, repo, number, body)
			if err == nil && comment.receipt().BodyDigest != mark.Digest {
				err = mismatch()
			}
			return comment.receipt(), err
		},
		Find: func(ctx context.Context, mark commentMark) ([]Posted, error) {
			return findComment(ctx, forge, repo, number, mark)
		},
		Ref: func(p Posted) string { return strconv.FormatInt(p.ID, 10) },
	}
}

func findComment(ctx context.Context, forge Commenter, repo string, number int, mark commentMark) ([]Posted, error) {
	comments, err := forge.Comments(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	var matches []Comment
	for i, comment := range comments {
		if mark.precedes(comment, i) && comment.receipt().BodyDigest == mark.Digest {
			matches = append(matches, comment)
		}
	}
	matches, err = ours(ctx, forge, matches, func(c Comment) (author, url string) { return c.Author, c.URL })
	return mapped(matches, Comment.receipt), err
}

func (c Comment) receipt() Posted { return Posted{c.ID, c.URL, envelope.Digest(c.Body)} }
