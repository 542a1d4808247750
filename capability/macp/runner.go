package macp

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// DefaultTimeout bounds a gate when neither it nor its task sets a timeout.
const DefaultTimeout = 30 * time.Minute

// Execution is how a command ended.
type Execution struct {
	// ExitCode is -1 if a signal ended it.
	ExitCode int
	// Stdout is all of standard output, or nil if that was too much to keep.
	Stdout []byte
	// Output is the end of both streams, with credentials masked.
	Output string
}

// Shell runs commands in the folder that holds the work.
type Shell interface {
	// Run leaves none of the command's process group behind, also when ctx ends. Its
	// error says that the command could not be started.
	Run(ctx context.Context, command string) (Execution, error)
	// Revision returns the state of the work.
	Revision(ctx context.Context) Revision
}

// Runner runs a task's gates. Only Shell is required.
type Runner struct {
	Shell Shell
	// Events gets the start and the end of each gate.
	Events Emitter
	// CI is asked for the checks of the checkout's repository, under the caller's own
	// policy. Without it a ci-pipeline gate cannot run.
	CI capability.Invoker
}

// Report is the judgement of all of a task's gates.
type Report struct {
	TaskID      string       `json:"task_id"`
	Passed      bool         `json:"passed"`
	GateResults []GateResult `json:"gate_results" view:"block"`
}

// Run runs every gate in order, also after one has failed. Its error is for an invalid
// task, an event that could not be recorded, or the end of ctx; Passed is then false.
func (r Runner) Run(ctx context.Context, task Task) (Report, error) {
	report := Report{TaskID: task.ID}
	if err := task.Normalize(); err != nil {
		return report, err
	}
	passed := true
	for _, gate := range task.QualityGates {
		gate.TimeoutSeconds = cmp.Or(gate.TimeoutSeconds, task.TimeoutSeconds)
		result, err := r.announced(ctx, task.ID, gate, r.Shell.Revision(ctx)) // an earlier gate may have changed it
		if result.Outcome != "" {
			report.GateResults = append(report.GateResults, result)
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return report, err
		}
		passed = passed && result.Passed
	}
	report.Passed = passed
	return report, nil
}

func (r Runner) announced(ctx context.Context, taskID string, gate Gate, revision Revision) (GateResult, error) {
	capability.Current(ctx).Progress("running %s", gate.Name())
	if err := r.emit(ctx, gate.Started(taskID, revision)); err != nil {
		return GateResult{}, err
	}
	result := r.RunGate(ctx, gate, revision)
	return result, r.emit(ctx, gate.Ended(taskID, result))
}

func (r Runner) emit(ctx context.Context, event Event) error {
	if r.Events == nil {
		return nil
	}
	return r.Events.Emit(ctx, event)
}

// RunGate runs one gate on work in the given state.
func (r Runner) RunGate(ctx context.Context, gate Gate, revision Revision) GateResult {
	var invalid problems
	gate.normalize(&invalid, "")
	result, began := GateResult{Type: gate.Type, Command: redact.Patterns(gate.Command), ExitCode: -1, Revision: revision}, time.Now()
	switch timeout := cmp.Or(time.Duration(gate.TimeoutSeconds)*time.Second, DefaultTimeout); {
	case len(invalid) > 0:
		result.Outcome, result.Reason = GateNotRun, envelope.Classify(invalid[0], "").Message
	case gate.Type == CIPipeline:
		result.Outcome, result.Reason = r.askCI(ctx, revision, timeout)
	default:
		result.Outcome, result.Reason = r.execute(ctx, gate, timeout, &result)
	}
	result.Passed, result.DurationMs = result.Outcome == GatePassed, time.Since(began).Milliseconds()
	return result
}

// The exit codes with which a shell says that it could not run a command.
const cannotExecute, notFound = 126, 127

func (r Runner) execute(ctx context.Context, gate Gate, timeout time.Duration, result *GateResult) (Outcome, string) {
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	run, err := r.Shell.Run(bounded, gate.Command)
	if err != nil {
		return GateNotRun, err.Error()
	}
	result.ExitCode, result.Output = run.ExitCode, run.Output
	review, unreadable := Review{}, error(nil)
	if gate.Type == AIReview {
		review, unreadable = ReadReview(run.Stdout)
		result.Findings, result.Blockers = review.Findings, review.Blockers
	}
	switch {
	case run.ExitCode != 0 && ctx.Err() != nil:
		return GateNotRun, "it was interrupted"
	case run.ExitCode != 0 && bounded.Err() != nil:
		return GateTimedOut, fmt.Sprintf("it was still running after %s", timeout)
	case run.ExitCode == cannotExecute || run.ExitCode == notFound:
		return GateNotRun, "the shell could not find or start a command in it"
	case unreadable != nil:
		return GateNotRun, unreadable.Error()
	case review.Blockers > 0 || gate.FailOn == OnAny && review.Findings > 0:
		return GateFailed, fmt.Sprintf("the review has %d findings, of which %d are blockers", review.Findings, review.Blockers)
	case run.ExitCode != 0:
		return GateFailed, fmt.Sprintf("it exited with %d", run.ExitCode)
	}
	return GatePassed, ""
}

func (r Runner) askCI(ctx context.Context, revision Revision, timeout time.Duration) (Outcome, string) {
	switch {
	case r.CI == nil:
		return GateNotRun, "this runner has no way to ask CI"
	case revision.Commit == "":
		return GateNotRun, "there is no commit to ask CI about"
	case revision.Dirty:
		return GateNotRun, "CI has not seen the uncommitted changes; commit and push them"
	}
	_, err := ci.StatusWait.Call(ctx, r.CI, ci.WaitInput{
		StatusInput: ci.StatusInput{Subject: ci.Subject{Ref: revision.Commit}}, Patience: ci.Patience{Timeout: timeout}, Grace: min(timeout, 30*time.Second),
	})
	if err == nil {
		return GatePassed, ""
	}
	e := envelope.Classify(err, envelope.Failed)
	return cmp.Or(map[string]Outcome{"ci.failed": GateFailed, ci.CodeTimeout: GateTimedOut}[e.Code], GateNotRun), e.Message
}
