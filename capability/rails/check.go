package rails

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/policy"
)

// CheckInput says what to judge. By default that is the files as they are.
type CheckInput struct {
	Only   []string            `json:"only" role:"argument,commas" help:"Run only the rails with these names"`
	Commit string              `json:"commit" role:"argument" help:"Judge this commit, and not the files as they are"`
	Pushed *capability.Private `json:"pushed" role:"input" flag:"pushed" help:"Judge the branches of a push, given as git gives them to a pre-push hook"`
	Events string              `json:"events" role:"argument" help:"Append each gate's start and end to this NDJSON file"`
}

// Report is the judgement of a project's rails.
type Report struct {
	Passed      bool     `json:"passed" view:"-"`
	GateResults []Result `json:"gate_results" view:"block"`
}

// Result is one rail's judgement.
type Result struct {
	Name string `json:"name" view:"column"`
	macp.GateResult
}

// Bench is what Check works with. Of the Workplace it uses all but the shell.
type Bench struct {
	Project
	macp.Workplace
}

// Check runs a project's rails.
var Check = capability.Define(capability.Spec{
	ID: "rails.check", Summary: "Run the project's rails as MACP gates",
	Description: "Every rail runs, also after one has failed. The commands run as you, in the project's root, with no sandbox. The verdict is failed unless all pass.",
	Examples:    []string{"mosaic rails check", "mosaic rails check --only format,lint", "mosaic rails check --commit HEAD"},
	Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true, Timeout: 24 * time.Hour,
}, func(ctx context.Context, bench Bench, in CheckInput) (Report, error) {
	if in.Events != "" {
		bench.Runner.Events = bench.Log(in.Events)
	}
	results, err := bench.judge(ctx, in)
	var failed []string
	for _, result := range results {
		if !result.Passed {
			failed = append(failed, result.Name)
		}
	}
	report := Report{err == nil && len(failed) == 0, results}
	switch {
	case err != nil && len(results) > 0:
		return report, envelope.Failed.New("gate.stopped", "not every rail was run and recorded: %w", err).WithData()
	case len(failed) > 0:
		return report, envelope.Failed.New("gate.failed", "%d of %d rails did not pass: %s", len(failed), len(results), strings.Join(failed, ", ")).WithData()
	}
	return report, err
})

func (b Bench) judge(ctx context.Context, in CheckInput) ([]Result, error) {
	switch {
	case in.Pushed != nil && in.Commit != "":
		return nil, capability.Field{Name: "commit"}.Invalid("does not go with pushed; keep one")
	case in.Pushed != nil:
		return b.judgePush(ctx, string(*in.Pushed), in.Only)
	case in.Commit != "":
		return b.judgeCommit(ctx, in.Commit, in.Only)
	}
	file, err := Load(b.Tree().Files)
	if err != nil {
		return nil, err
	}
	return b.run(ctx, b.Tree(), file, in.Only)
}

// judgePush lets a branch that has no rails through, since all branches share one hook.
func (b Bench) judgePush(ctx context.Context, lines string, only []string) (all []Result, err error) {
	commits, err := pushedCommits(lines)
	for i := 0; i < len(commits) && err == nil; i++ {
		var results []Result
		if results, err = b.judgeCommit(ctx, commits[i], only); envelope.CodeOf(err) == "rails.missing" {
			capability.Current(ctx).Note("rails.none", "commit %.12s has no %s, so it was not checked", commits[i], Path)
			err = nil
		}
		all = append(all, results...)
	}
	return all, err
}

// judgeCommit uses the commit's own rails. For the one that is checked out, they need not be committed yet.
func (b Bench) judgeCommit(ctx context.Context, commit string, only []string) ([]Result, error) {
	tree, done, err := b.TreeAt(ctx, commit)
	if err != nil {
		return nil, err
	}
	defer done()
	file, err := Load(tree.Files)
	if errors.Is(err, fs.ErrNotExist) && tree.Shell.Revision(ctx).Commit == b.Tree().Shell.Revision(ctx).Commit {
		file, err = Load(b.Tree().Files)
	}
	if err != nil {
		return nil, err
	}
	results, err := b.run(ctx, tree, file, only)
	for i := 1; i < len(results); i++ {
		if r := &results[i]; r.Passed && r.Revision != results[0].Revision {
			r.Passed, r.Outcome, r.Reason = false, macp.GateNotRun, "an earlier rail changed tracked files, so this one did not judge the commit; commit those changes, or make that rail only check"
		}
	}
	return results, err
}

func (b Bench) run(ctx context.Context, tree Tree, file File, only []string) (results []Result, err error) {
	if file, err = file.keep(only); err != nil {
		return nil, err
	}
	b.Runner.Shell = tree.Shell
	report, err := b.Runner.Run(ctx, macp.Task{ID: "rails", Title: "Rails", QualityGates: file.Gates()})
	for i, result := range report.GateResults {
		results = append(results, Result{file.Rails[i].Name, result})
	}
	return results, err
}

// keep returns the file with only the named rails, or with all if none is named.
func (f File) keep(only []string) (File, error) {
	names := make([]string, len(f.Rails))
	for i, rail := range f.Rails {
		names[i] = rail.Name
	}
	if slices.ContainsFunc(only, func(name string) bool { return !slices.Contains(names, name) }) {
		return f, capability.Field{Name: "only"}.Invalid("must name some of " + strings.Join(names, ", "))
	}
	f.Rails = slices.DeleteFunc(slices.Clone(f.Rails), func(rail Rail) bool { return len(only) > 0 && !slices.Contains(only, rail.Name) })
	return f, nil
}
