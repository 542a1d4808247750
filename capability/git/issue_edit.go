package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
)

// NumberInput names an issue or a pull request.
type NumberInput struct {
	Repo
	Number int `json:"number" role:"target,positional" validate:"min=1" help:"Its number"`
}

// EditInput changes an issue.
type EditInput struct {
	Repo
	Number int `json:"number" role:"target,positional" validate:"min=1" help:"Issue number"`
	Changes
}

func issueEditor(forge Forge, repo string, number int) editor[Saved] {
	return editor[Saved]{
		forge: forge, repo: repo, number: number,
		read: func(ctx context.Context) (Saved, error) { return saved(forge.Issue(ctx, repo, number)) },
		thread: func(ctx context.Context) (Issue, error) {
			now, err := forge.Issue(ctx, repo, number)
			return now.Issue, err
		},
		write:  func(ctx context.Context, e Edit) (Saved, error) { return saved(forge.EditIssue(ctx, repo, number, e)) },
		common: func(s Saved) Saved { return s },
	}
}

const editDescription = "Every name is resolved before anything is written, and what is not named stays. " +
	"If it stops halfway it says what was done, and the same key does the rest."

// IssueEdit changes an issue.
var IssueEdit = capability.DefineWrite(writing(capability.Spec{
	ID: "git.issue.edit", Summary: "Change an issue's title, text, labels, assignees or milestone",
	Description: editDescription, Destructive: true,
	Examples: []string{"mosaic git issue edit 42 --add-label bug --remove-label triage --add-assignee @me --milestone v1.0"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in EditInput) (Saved, error) {
	return issueEditor(forge, in.FullName, in.Number).apply(ctx, w, in.Changes, nil)
})

// IssueClose closes an issue.
var IssueClose = capability.DefineWrite(writing(capability.Spec{
	ID: "git.issue.close", Summary: "Close an issue", Examples: []string{"mosaic git issue close 42"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in NumberInput) (Saved, error) {
	return issueEditor(forge, in.FullName, in.Number).setState(ctx, w, Closed)
})

// IssueReopen opens a closed issue again.
var IssueReopen = capability.DefineWrite(writing(capability.Spec{
	ID: "git.issue.reopen", Summary: "Reopen an issue", Examples: []string{"mosaic git issue reopen 42"},
}, "write:issue"), func(ctx context.Context, w *capability.Write, forge Forge, in NumberInput) (Saved, error) {
	return issueEditor(forge, in.FullName, in.Number).setState(ctx, w, Open)
})
