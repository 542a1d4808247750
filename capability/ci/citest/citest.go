// Package citest is the contract that every ci.Provider must meet.
package citest

import (
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Seeder makes runs, each of one workflow.
type Seeder interface {
	// Push queues a run for a new commit on a branch.
	Push(branch string) (commit string)
	// Finish ends the commit's queued run, whose last step prints the log.
	Finish(commit string, passed bool, log ...string)
}

// Fixture is a provider with a repository that has no run under way.
type Fixture struct {
	Provider ci.Provider
	Repo     string
	Seeder
}

// Run checks a provider against the contract. open is called for each test.
func Run(t *testing.T, open func(t *testing.T) Fixture) {
	for name, test := range map[string]func(*testing.T, Fixture){
		"a run is followed from the queue to its log": runIsFollowed,
		"a run is started by hand":                    runIsStarted,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

func (f Fixture) runs(t *testing.T, q ci.Query) []ci.Run {
	t.Helper()
	q.Limit = 30
	runs, err := f.Provider.Runs(t.Context(), f.Repo, q)
	is.New(t).NoErr(err)
	return runs.Items
}

func (f Fixture) active(t *testing.T, commit string) bool {
	t.Helper()
	runs, err := f.Provider.Active(t.Context(), f.Repo, commit)
	is.New(t).NoErr(err)
	return slices.ContainsFunc(runs.Items, func(r ci.Run) bool { return r.Commit == commit })
}

func runIsFollowed(t *testing.T, f Fixture) {
	is := is.New(t)
	red := f.Push("fix/red")
	is.True(f.active(t, red))
	f.Finish(red, false, "--- FAIL: TestSum", "  got 3 ✗")
	is.True(!f.active(t, red))
	green := f.Push("green")
	f.Finish(green, true)

	all := f.runs(t, ci.Query{})
	is.Equal([]ci.State{all[0].State, all[1].State}, []ci.State{ci.Success, ci.Failure}) // newest first
	is.Equal(f.runs(t, ci.Query{Branch: "fix/red"}), all[1:2])
	is.Equal(f.runs(t, ci.Query{Commit: green}), all[:1])

	run, err := f.Provider.Run(t.Context(), f.Repo, all[1].Number)
	is.NoErr(err)
	is.Equal([]string{run.Commit, run.Branch, run.Event}, []string{red, "fix/red", "push"})
	is.True(run.StartedAt != nil && run.FinishedAt != nil && run.URL != "")
	last := run.Steps[len(run.Steps)-1]
	is.Equal(last.State, ci.Failure)
	log, err := f.Provider.Log(t.Context(), f.Repo, run.Number, last)
	is.NoErr(err)
	is.True(strings.HasSuffix("\n"+log, "\n--- FAIL: TestSum\n  got 3 ✗\n"))
}

func runIsStarted(t *testing.T, f Fixture) {
	is := is.New(t)
	f.Finish(f.Push("topic"), true)
	before := f.runs(t, ci.Query{})[0]
	workflow, err := f.Provider.Workflow(t.Context(), f.Repo, "")
	is.NoErr(err)
	_, err = f.Provider.Start(t.Context(), f.Repo, "topic", workflow)
	is.NoErr(err)
	run, err := f.Provider.Run(t.Context(), f.Repo, before.Number+1)
	is.NoErr(err)
	is.Equal([]string{run.Event, run.Branch, run.Workflow}, []string{ci.Manual, "topic", workflow})
	is.True(run.State == ci.Queued && run.StartedAt == nil)
	_, err = f.Provider.Runs(t.Context(), "acme/missing", ci.Query{Limit: 1})
	is.Equal(envelope.CodeOf(err), "provider.not_found")
}
