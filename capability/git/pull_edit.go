package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
)

// PullEditInput changes a pull request.
type PullEditInput struct {
	Repo
	Number int    `json:"number" role:"target,positional" validate:"min=1" help:"Pull request number"`
	Base   string `json:"base" role:"argument" help:"New branch to merge into"`
	Changes
}

// Canonicalize checks the branch's name.
func (in *PullEditInput) Canonicalize() error { return CheckRef("base", in.Base) }

func pullEditor(forge Forge, repo string, number int) editor[SavedPull] {
	return editor[SavedPull]{
		forge: forge, repo: repo, number: number,
		read: func(ctx context.Context) (SavedPull, error) { return savedPull(forge.Pull(ctx, repo, number)) },
		write: func(ctx context.Context, e Edit) (SavedPull, error) {
			return savedPull(forge.EditPull(ctx, repo, number, e))
		},
		common: func(p SavedPull) Saved { return Saved{p.Issue, p.BodyDigest} },
	}
}

// PullEdit changes a pull request.
var PullEdit = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.edit", Summary: "Change a pull request's title, text, base, labels, assignees or milestone",
	Description: editDescription, Destructive: true,
	Examples: []string{"mosaic git pr edit 7 --title 'Fix the crash on start' --add-label 'needs review'"},
}, "write:repository", "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in PullEditInput) (SavedPull, error) {
	e := pullEditor(forge, in.FullName, in.Number)
	if in.Base == "" {
		return e.apply(ctx, w, in.Changes, nil)
	}
	return e.apply(ctx, w, in.Changes, func() error { return in.checkBase(ctx, forge) }, change[plan, SavedPull]{
		name: "change the base",
		send: func(ctx context.Context, _ plan) (SavedPull, error) { return e.write(ctx, Edit{Base: in.Base}) },
		lacks: func(_ plan, p SavedPull) []string {
			var u unmet
			u.unless(p.Base == in.Base, "the base")
			return u
		},
	})
})

// checkBase refuses the head branch itself, which a forge may accept.
func (in PullEditInput) checkBase(ctx context.Context, forge Forge) error {
	return capability.Together(branchExists(ctx, forge, in.FullName, in.Base), func() error {
		pull, err := forge.Pull(ctx, in.FullName, in.Number)
		if err == nil && pull.Fork == "" && pull.Head == in.Base {
			return invalid("base", "is the pull request's own branch; name the one to merge it into")
		}
		return err
	})
}

// PullClose closes a pull request.
var PullClose = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.close", Summary: "Close a pull request without merging it", Examples: []string{"mosaic git pr close 7"},
}, "write:repository"), func(ctx context.Context, w *capability.Write, forge Forge, in NumberInput) (SavedPull, error) {
	return pullEditor(forge, in.FullName, in.Number).setState(ctx, w, Closed)
})

// PullReopen opens a closed pull request again.
var PullReopen = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.reopen", Summary: "Reopen a pull request", Examples: []string{"mosaic git pr reopen 7"},
}, "write:repository"), func(ctx context.Context, w *capability.Write, forge Forge, in NumberInput) (SavedPull, error) {
	return pullEditor(forge, in.FullName, in.Number).setState(ctx, w, Open)
})
