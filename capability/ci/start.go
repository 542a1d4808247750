package ci

import (
	"context"
	"strconv"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// StartInput says what to run.
type StartInput struct {
	git.Repo
	Branch   string `json:"branch" role:"target" validate:"required" help:"Branch whose tip is run"`
	Workflow string `json:"workflow" role:"target" help:"Workflow's file, such as ci.yml, where the provider starts one at a time (default: the only one)"`
}

// Canonicalize checks the branch's name.
func (in *StartInput) Canonicalize() error { return git.CheckRef("branch", in.Branch) }

// RunStart starts a run by hand.
var RunStart = capability.DefineWrite(with(capability.BoundedMutation, capability.Spec{
	ID: "ci.run.start", Summary: "Start a run of a branch",
	Examples: []string{"mosaic ci run start --branch main", "mosaic ci run start --branch fix/crash --workflow ci.yml"},
}), func(ctx context.Context, w *capability.Write, s Services, in StartInput) (Run, error) {
	return launch{
		name: "start the run",
		plan: func(ctx context.Context) (Run, error) {
			want := Run{Event: Manual, Branch: in.Branch}
			err := capability.Together(
				func() error { _, err := git.KnownBranch(ctx, s.Forge, in.FullName, "branch", in.Branch); return err },
				func() (err error) { want.Workflow, err = s.CI.Workflow(ctx, in.FullName, in.Workflow); return err },
			)
			return want, err
		},
		send: func(ctx context.Context, want Run) (Run, error) {
			return s.CI.Start(ctx, in.FullName, want.Branch, want.Workflow)
		},
	}.apply(ctx, w, s.CI, in.FullName)
})

// launch is a write that makes a new run.
type launch struct {
	name string
	// plan checks, and returns what the new run must be like.
	plan func(context.Context) (Run, error)
	send func(ctx context.Context, want Run) (Run, error)
}

// launchMark is the run that is wanted, and the newest one just before the send.
type launchMark struct {
	Want  Run `json:"want"`
	After int `json:"after"`
	// Partial says that After may be too low, so that no read-back can be trusted.
	Partial bool `json:"partial"`
}

func (m launchMark) fits(run Run) bool {
	w := m.Want
	return run.Event == w.Event && run.Branch == w.Branch && run.Workflow == w.Workflow && run.Parent == w.Parent && run.Environment == w.Environment
}

// readBackDepth is how many of a branch's newest runs a read-back looks at.
const readBackDepth = 100

func (l launch) apply(ctx context.Context, w *capability.Write, ci Reader, repo string) (Run, error) {
	find := func(ctx context.Context, m launchMark) (found []Run, _ error) {
		if m.Partial {
			return nil, envelope.Unavailable.New("ci.partial", "only an owner's token may list the runs that wait for a runner")
		}
		runs, err := ci.Runs(ctx, repo, Query{Branch: m.Want.Branch, Limit: readBackDepth})
		for _, run := range runs.Items {
			if run.Number > m.After && m.fits(run) {
				found = append(found, run)
			}
		}
		return found, err
	}
	return capability.Once(ctx, w, capability.Step[launchMark, Run]{
		Name: l.name, Find: find, Ref: func(run Run) string { return strconv.Itoa(run.Number) },
		Prepare: func(ctx context.Context) (launchMark, error) { return l.mark(ctx, ci, repo) },
		Send: func(ctx context.Context, m launchMark) (Run, error) {
			run, err := l.send(ctx, m.Want)
			if err == nil && !m.fits(run) {
				err = mismatch("run")
			}
			if err != nil || run.Number != 0 {
				return run, err
			}
			if found, _ := find(ctx, m); len(found) == 1 { // it has started, whether or not it can be named
				return found[0], nil
			}
			capability.Current(ctx).Note("ci.unnumbered", "the run was started, but its number is not known yet; see `mosaic ci run list`")
			return run, nil
		},
	})
}

func (l launch) mark(ctx context.Context, ci Reader, repo string) (m launchMark, _ error) {
	var newest Runs
	err := capability.Together(
		func() (err error) { m.Want, err = l.plan(ctx); return err },
		func() (err error) { newest, err = ci.Runs(ctx, repo, Query{Limit: 1}); return err },
	)
	if m.Partial = newest.Partial; len(newest.Items) > 0 {
		m.After = newest.Items[0].Number
	}
	return m, err
}
