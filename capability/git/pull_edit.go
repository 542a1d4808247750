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
	Draft  bool   `json:"draft" role:"argument" help:"Mark it as not ready to merge"`
	Ready  bool   `json:"ready" role:"argument" help:"Take that mark away"`
	Changes
}

// Canonicalize checks the branch's name.
func (in *PullEditInput) Canonicalize() error {
	if in.Draft && in.Ready {
		return invalid("draft", "cannot be combined with --ready; keep one")
	}
	return CheckRef("base", in.Base)
}

func pullEditor(forge Forge, repo string, number int) editor[SavedPull] {
	return editor[SavedPull]{
		forge: forge, repo: repo, number: number,
		read:   func(ctx context.Context) (SavedPull, error) { return savedPull(forge.Pull(ctx, repo, number)) },
		thread: func(ctx context.Context) (Issue, error) { return forge.PullThread(ctx, repo, number) },
		write: func(ctx context.Context, e Edit) (SavedPull, error) {
			return savedPull(forge.EditPull(ctx, repo, number, e))
		},
		common: func(p SavedPull) Saved { return Saved{p.Issue, p.BodyDigest} },
	}
}

// PullEdit changes a pull request.
var PullEdit = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.edit", Summary: "Change a pull request's title, text, base, draft mark, labels, assignees or milestone",
	Description: editDescription, Destructive: true,
	Examples: []string{"mosaic git pr edit 7 --title 'Fix the crash on start' --add-label 'needs review'", "mosaic git pr edit 7 --ready"},
}, "write:repository", "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in PullEditInput) (SavedPull, error) {
	e := pullEditor(forge, in.FullName, in.Number)
	e.staysDraft = func(p SavedPull) bool { return p.Draft && !in.Ready }
	var steps []change[plan, SavedPull]
	step := func(part string, edit func(plan) Edit, done func(SavedPull) bool) {
		steps = append(steps, change[plan, SavedPull]{
			name: "change " + part,
			send: func(ctx context.Context, p plan) (SavedPull, error) { return e.write(ctx, edit(p)) },
			lacks: func(_ plan, now SavedPull) []string {
				var u unmet
				u.unless(done(now), part)
				return u
			},
		})
	}
	if in.Draft || in.Ready {
		step("the draft mark", func(p plan) Edit { return Edit{Title: p.Title, Draft: &in.Draft} }, func(p SavedPull) bool { return p.Draft == in.Draft })
	}
	if in.Base == "" {
		return e.apply(ctx, w, in.Changes, nil, steps...)
	}
	step("the base", func(plan) Edit { return Edit{Base: in.Base} }, func(p SavedPull) bool { return p.Base == in.Base })
	return e.apply(ctx, w, in.Changes, func() error { return in.checkBase(ctx, forge) }, steps...)
})

// checkBase refuses the head branch itself, which a forge may accept.
func (in PullEditInput) checkBase(ctx context.Context, forge Forge) error {
	return capability.Together(branchExists(ctx, forge, in.FullName, "base", in.Base), func() error {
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
}, "write:repository", "read:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in NumberInput) (SavedPull, error) {
	return pullEditor(forge, in.FullName, in.Number).setState(ctx, w, Closed)
})

// PullReopen opens a closed pull request again.
var PullReopen = capability.DefineWrite(writing(capability.Spec{
	ID: "git.pr.reopen", Summary: "Reopen a pull request", Examples: []string{"mosaic git pr reopen 7"},
}, "write:repository", "read:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in NumberInput) (SavedPull, error) {
	return pullEditor(forge, in.FullName, in.Number).setState(ctx, w, Open)
})
