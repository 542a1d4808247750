package ci

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// LogsInput selects the steps whose logs are wanted.
type LogsInput struct {
	git.Repo
	Number int `json:"number" role:"target,positional" validate:"omitempty,min=1" help:"The run's number (default: the latest runs of --pr or --ref)"`
	Subject
	Failed bool   `json:"failed" role:"argument" help:"Only the steps that failed"`
	Step   string `json:"step" role:"argument" help:"Only the step with this name"`
	Tail   int    `json:"tail" role:"argument" default:"200" validate:"min=1,max=100000" help:"Most lines from the end of each step"`
}

// Canonicalize requires one way to name the runs.
func (in *LogsInput) Canonicalize() error {
	if (in.Number != 0) == in.given() {
		return envelope.Invalid.New("input.invalid", "give one of a run's number, --pr N or --ref REF").At("number")
	}
	return nil
}

// Logs holds the end of the log of each step that was asked for.
type Logs struct {
	Steps []StepLog `json:"steps"`
}

// StepLog is the end of one step's log.
type StepLog struct {
	Run   int    `json:"run"`
	Name  string `json:"name"`
	State State  `json:"state"`
	Log   string `json:"log"`
	// Lines counts the whole log, and Truncated says that Log is less than that.
	Lines     int  `json:"lines"`
	Truncated bool `json:"truncated"`

	step Step
	err  error
}

// Text implements capability.Texter.
func (l Logs) Text() string {
	var b strings.Builder
	for _, s := range l.Steps {
		fmt.Fprintf(&b, "==> run %d, %s: %s", s.Run, s.Name, s.State)
		if s.Truncated {
			fmt.Fprintf(&b, " (the last %d of %d lines)", strings.Count(s.Log, "\n"), s.Lines)
		}
		b.WriteString("\n" + s.Log)
	}
	return b.String()
}

// RunLogs reads logs.
var RunLogs = capability.Define(with(capability.Read, capability.Spec{
	ID: "ci.run.logs", Summary: "Show the end of a run's logs, or just of what failed",
	Description: "Colours and time stamps are removed, and whatever looks like a credential is masked. Each step gives at most 1 MiB.",
	Examples:    []string{"mosaic ci run logs --pr 7 --failed --tail 50", "mosaic ci run logs 118 --step test"},
}), func(ctx context.Context, s Services, in LogsInput) (Logs, error) {
	runs, err := in.runs(ctx, s)
	if err != nil {
		return Logs{}, err
	}
	steps, err := in.steps(ctx, runs)
	if err != nil {
		return Logs{}, err
	}
	return in.read(ctx, s.CI, steps)
})

// read fills in each step's log, and fails only if none can be read. A step that has just
// begun, or whose runner died, has no log, and must not hide the others.
func (in LogsInput) read(ctx context.Context, ci Reader, steps []StepLog) (Logs, error) {
	call := capability.Current(ctx)
	steps, err := capability.Each(steps, func(step StepLog) (StepLog, error) {
		var text string
		text, step.err = ci.Log(ctx, in.FullName, step.Run, step.step)
		step.Log, step.Lines, step.Truncated = excerpt(text, in.Tail, &call.Masker)
		return step, nil
	})
	unread := slices.DeleteFunc(slices.Clone(steps), func(s StepLog) bool { return s.err == nil })
	if len(unread) > 0 && len(unread) == len(steps) {
		return Logs{}, unread[0].err
	}
	for _, s := range unread {
		call.Note("ci.log_unread", "run %d, %s: its log is left out, and may not exist yet (%s)", s.Run, s.Name, envelope.Classify(s.err, envelope.Unavailable).Message)
	}
	return Logs{steps}, err
}

// runsOfACommit bounds the runs of one commit that are looked at.
const runsOfACommit = 50

// runs returns the run that was named, or the commit's latest of each workflow and event.
func (in LogsInput) runs(ctx context.Context, s Services) ([]RunDetail, error) {
	read := func(r Run) (RunDetail, error) { return s.CI.Run(ctx, in.FullName, r.Number) }
	if in.Number != 0 {
		return capability.Each([]Run{{Number: in.Number}}, read)
	}
	commit, err := in.commit(ctx, s.Forge, in.FullName)
	if err != nil {
		return nil, err
	}
	all, err := s.CI.Runs(ctx, in.FullName, Query{Commit: commit, Limit: runsOfACommit})
	if err != nil {
		return nil, err
	}
	if len(all.Items) == 0 {
		return nil, envelope.Failed.New("ci.no_runs", "%s has no recent run of %s; `mosaic ci status view` shows who reported on it", s.CI.Name(), git.Short(commit))
	}
	var latest []Run
	for _, run := range all.Items {
		if !slices.ContainsFunc(latest, func(r Run) bool {
			return r.Workflow == run.Workflow && r.Event == run.Event
		}) {
			latest = append(latest, run)
		}
	}
	return capability.Each(latest, read)
}

func (in LogsInput) steps(ctx context.Context, runs []RunDetail) (steps []StepLog, _ error) {
	var names []string
	known := in.Step == ""
	for _, run := range runs {
		for _, problem := range run.Errors {
			capability.Current(ctx).Note("ci.run_error", "run %d: %s", run.Number, problem)
		}
		for _, step := range run.Steps {
			named := in.Step == "" || strings.EqualFold(step.Name, in.Step) || strings.HasSuffix(step.Name, "/"+in.Step)
			names, known = append(names, step.Name), known || named
			if named && step.StartedAt != nil && (!in.Failed || step.State == Failure) {
				steps = append(steps, StepLog{Run: run.Number, Name: step.Name, State: step.State, step: step})
			}
		}
	}
	switch {
	case !known:
		return nil, git.UnknownName("step", in.Step, names)
	case len(steps) == 0 && in.Failed:
		capability.Current(ctx).Note("ci.no_logs", "no step has failed")
	case len(steps) == 0:
		capability.Current(ctx).Note("ci.no_logs", "no step has started")
	}
	return steps, nil
}
