package git

import (
	"context"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// NumberListInput pages through something that an issue or a pull request has.
type NumberListInput struct {
	Repo
	Number int `json:"number" role:"target,positional" validate:"min=1" help:"Number of the issue or pull request"`
	capability.Page
}

// CommentList lists the comments of an issue or a pull request.
var CommentList = capability.Define(reading(capability.Spec{
	ID: "git.comment.list", Summary: "List the comments of an issue or a pull request, oldest first",
	Examples: []string{"mosaic git comment list 42 --all"},
}, "read:issue"), func(ctx context.Context, forge Forge, in NumberListInput) (capability.List[Comment], error) {
	comments, err := forge.Comments(ctx, in.FullName, in.Number)
	return capability.Paged(comments, in.Page), err
})

// CommentTarget names a comment.
type CommentTarget struct {
	Repo
	ID int64 `json:"id" role:"target,positional" validate:"min=1" help:"The comment's id, from git comment list"`
	// Whose is a target so that policy can keep a lane to its own words: a forge lets
	// any writer change a comment, and leaves its author's name on it.
	Whose string `json:"whose" role:"target" default:"own" validate:"oneof=own any" help:"Whose comment it may be"`
}

// check returns the comment, if it is one that the call may change.
func (t CommentTarget) check(ctx context.Context, forge Forge) (comment Comment, _ error) {
	var viewer string
	err := capability.Together(
		func() (err error) { comment, err = forge.Comment(ctx, t.FullName, t.ID); return err },
		func() (err error) {
			if t.Whose == "own" {
				viewer, err = forge.Viewer(ctx)
			}
			return err
		},
	)
	if err == nil && t.Whose == "own" && !strings.EqualFold(viewer, comment.Author) {
		err = envelope.Denied.New("comment.not_owner", "%s wrote this comment; answer it with one of your own, or pass --whose any", comment.Author).At("id")
	}
	return comment, err
}

// CommentEditInput is a comment's new text.
type CommentEditInput struct {
	CommentTarget
	Body capability.Private `json:"body" role:"input" validate:"required" help:"New text, which replaces the old"`
}

// CommentEdit replaces a comment's text.
var CommentEdit = capability.DefineWrite(writing(capability.Spec{
	ID: "git.comment.edit", Summary: "Replace the text of a comment", Destructive: true,
	Examples: []string{"mosaic git comment edit 1207 --input note.md"},
}, "write:issue", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in CommentEditInput) (Posted, error) {
	return change[string, Posted]{
		name: "edit the comment",
		prepare: func(ctx context.Context) (digest string, err error) {
			_, err = in.check(ctx, forge)
			return in.Body.Digest(), err
		},
		send: func(ctx context.Context, _ string) (Posted, error) {
			comment, err := forge.EditComment(ctx, in.FullName, in.ID, in.Body)
			return comment.receipt(), err
		},
		read: func(ctx context.Context, _ string) ([]Posted, error) {
			comment, err := forge.Comment(ctx, in.FullName, in.ID)
			return one(comment.receipt(), err)
		},
		is: func(digest string, p Posted) bool { return p.ID == in.ID && p.BodyDigest == digest },
	}.apply(ctx, w)
})

// CommentDelete deletes a comment, and returns the receipt of what it was.
var CommentDelete = capability.DefineWrite(writing(capability.Spec{
	ID: "git.comment.delete", Summary: "Delete a comment", Destructive: true,
	Examples: []string{"mosaic git comment delete 1207"},
}, "write:issue", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in CommentTarget) (Posted, error) {
	return capability.Once(ctx, w, deletion("delete the comment",
		func(ctx context.Context) (Posted, error) {
			comment, err := in.check(ctx, forge)
			return comment.receipt(), err
		},
		func(ctx context.Context, _ Posted) error { return forge.DeleteComment(ctx, in.FullName, in.ID) },
		func(ctx context.Context, _ Posted) (bool, error) {
			_, err := forge.Comment(ctx, in.FullName, in.ID)
			if !missing(err) {
				return false, err
			}
			// A repository that is out of reach answers the same.
			_, err = forge.Issues(ctx, in.FullName, IssueQuery{State: Open, Limit: 1})
			return err == nil, err
		}))
})

// deletion is the step that removes what look returns, and sees that it is gone.
func deletion[T any](name string, look func(context.Context) (T, error), remove func(context.Context, T) error, gone func(context.Context, T) (bool, error)) capability.Step[T, T] {
	find := func(ctx context.Context, item T) ([]T, error) {
		if gone, err := gone(ctx, item); err != nil || !gone {
			return nil, err
		}
		return []T{item}, nil
	}
	return capability.Step[T, T]{Name: name, Prepare: look, Find: find, Send: func(ctx context.Context, item T) (T, error) {
		if err := remove(ctx, item); err != nil {
			return item, err
		}
		found, err := find(ctx, item)
		if err == nil && len(found) == 0 {
			err = envelope.Uncertain.New("provider.dropped", "the forge took the deletion, but still shows what was deleted")
		}
		return item, capability.Unconfirmed(err)
	}}
}
