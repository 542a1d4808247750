package ci

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
)

// ListInput selects runs.
type ListInput struct {
	git.Repo
	Subject
	Branch string `json:"branch" role:"argument" help:"Only the runs of this branch"`
	capability.Page
}

// Canonicalize checks the branch's name.
func (in *ListInput) Canonicalize() error { return git.CheckRef("branch", in.Branch) }

// RunList lists runs.
var RunList = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.run.list", Summary: "List CI runs, newest first",
	Description: "--pr and --ref keep the runs of that one commit.",
	Examples:    []string{"mosaic ci run list --branch main", "mosaic ci run list --pr 7"},
}), func(ctx context.Context, s Services, in ListInput) (Runs, error) {
	commit, err := in.commit(ctx, s.Forge, in.FullName)
	if err != nil {
		return Runs{}, err
	}
	runs, err := s.CI.Runs(ctx, in.FullName, Query{Branch: in.Branch, Commit: commit, Limit: in.Max()})
	runs.notePartial(ctx)
	if err == nil && len(runs.Items) == 0 && in.Branch != "" { // only now, since runs outlive their branch
		_, err = git.KnownBranch(ctx, s.Forge, in.FullName, "branch", in.Branch)
	}
	return runs, err
})

func (r Runs) notePartial(ctx context.Context) {
	if r.Partial {
		capability.Current(ctx).Note("ci.partial", "only an owner's token may list every run; this one sees those that a runner has taken, and those among the commit's checks")
	}
}

// RunInput names a run.
type RunInput struct {
	git.Repo
	Number int `json:"number" role:"target,positional" validate:"min=1" help:"The run's number, from ci run list"`
}

// RunView reads a run.
var RunView = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.run.view", Summary: "Show a CI run and its steps", Examples: []string{"mosaic ci run view 118"},
}), func(ctx context.Context, s Services, in RunInput) (RunDetail, error) {
	return s.CI.Run(ctx, in.FullName, in.Number)
})
