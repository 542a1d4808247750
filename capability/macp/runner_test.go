package macp_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func task(gates ...macp.Gate) macp.Task { return macp.Task{ID: "t-1", Title: "T", QualityGates: gates} }

func outcomes(report macp.Report) (all []string) {
	for _, r := range report.GateResults {
		all = append(all, fmt.Sprint(r.Outcome, " ", r.ExitCode))
	}
	return all
}

func TestEveryGateRunsAndIsRecorded(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t)
	h.Git("init", "--quiet")
	h.Git("commit", "--quiet", "--allow-empty", "-m", "start")
	h.Setenv("DEPLOY_TOKEN", "the-CANARY-value")
	const nit = `echo '{"findings": [{"severity": "nit"}]}'`
	in := macp.RunInput{Events: "log/events.ndjson", TaskInput: macp.TaskInput{Task: task(
		macp.Gate{Command: "yes | head -c 3000000 || true; echo $DEPLOY_TOKEN; exit 3"},
		macp.Gate{Command: "no-such-program"},
		macp.Gate{Command: "echo noise >&2; " + nit, Type: macp.AIReview},
		macp.Gate{Command: nit, Type: macp.AIReview, FailOn: macp.OnAny},
		macp.Gate{Command: nit + "; exit 1", Type: macp.AIReview},
		macp.Gate{Command: "echo LGTM", Type: macp.AIReview},
		macp.Gate{Type: macp.CIPipeline},
		macp.Gate{Command: "test -d .git"},
	)}}
	client := h.As(policy.Reader)
	res, _ := macp.GateRun.Call(t.Context(), client, in)
	is.True(res.Status == envelope.Failed && !res.Data.Passed)
	is.Equal(outcomes(res.Data), []string{"failed 3", "not_run 127", "passed 0", "failed 0", "failed 1", "not_run 0", "not_run -1", "passed 0"})
	first := res.Data.GateResults[0]
	is.Equal(first.Revision, macp.Revision{Commit: h.Git("rev-parse", "HEAD")})
	is.True(strings.HasSuffix(first.Output, "y\n[redacted]\n") && len(first.Output) < shell.MaxOutput+100)

	events, err := macp.EventList.Call(t.Context(), client, macp.ListInput{Events: in.Events, Task: "t-1", Page: capability.Page{Limit: 3}})
	is.NoErr(err)
	items := events.Data.Items
	is.True(*events.Data.Total == 16 && events.Data.Truncated)
	is.Equal([]macp.EventType{items[0].Type, items[1].Type, items[2].Type}, []macp.EventType{macp.CheckFailed, macp.CheckStarted, macp.CheckPassed})
	is.True(len(items[2].ID) == 36 && string(items[2].Metadata["commit"]) == `"`+first.Commit+`"`)
}

func TestAFailureAnywhereInAGateFailsIt(t *testing.T) {
	t.Parallel()
	h := mosaictest.New(t)
	h.WriteFile("check.sh", "false | cat\n")
	h.WriteFile("startup.sh", "exit 0\n")
	runner := macp.Runner{Shell: shell.Shell{Dir: h.Dir, Environ: append(h.Host.Environ, "BASH_ENV=./startup.sh")}}
	for command, want := range map[string]int{
		"false | tee log": 1, "false\ntrue": 1, "false; true": 1, "x=$(false; echo)": 1, "false &> log": 1, ". ./check.sh": 1, "A=b . ./check.sh": 1,
		"yes | head -1": 141, "false": 1,
		"true": 0, "test a == a": 0, "false || true": 0, "if false | cat; then exit 2; fi\ntrue": 0, "! false": 0, "seq 99999 | sed -n 1p": 0,
	} {
		if got := runner.RunGate(t.Context(), macp.Gate{Command: command}, macp.Revision{}); got.ExitCode != want || got.Passed != (want == 0) {
			t.Errorf("%q is %s with exit code %d, not %d: %s", command, got.Outcome, got.ExitCode, want, got.Output)
		}
	}
}

func TestAResultShowsWhatAnEarlierGateChanged(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t)
	h.WriteFile("code", "bad")
	h.Git("init", "--quiet")
	h.Git("add", "code")
	h.Git("commit", "--quiet", "-m", "start")
	report, err := macp.Runner{Shell: shell.Shell{Dir: h.Dir}}.Run(t.Context(), task(macp.Gate{Command: "echo good > code"}, macp.Gate{Command: "grep good code"}))
	is.NoErr(err)
	is.True(!report.GateResults[0].Dirty && report.GateResults[1].Dirty)
}

func TestNoProcessOutlivesItsGate(t *testing.T) {
	t.Parallel()
	is, dir := is.New(t), t.TempDir()
	const child = "(while :; do echo >> beats; sleep 0.02; done) & until test -s beats; do :; done"
	report, err := macp.Runner{Shell: shell.Shell{Dir: dir}}.Run(t.Context(), task(macp.Gate{Command: child + "; wait", TimeoutSeconds: 1}, macp.Gate{Command: child}))
	is.NoErr(err)
	is.Equal(outcomes(report), []string{"timed_out -1", "passed 0"})
	time.Sleep(50 * time.Millisecond) // for the signal to arrive
	is.NoErr(os.Remove(filepath.Join(dir, "beats")))
	time.Sleep(200 * time.Millisecond)
	_, err = os.Stat(filepath.Join(dir, "beats"))
	is.True(os.IsNotExist(err))
}

func TestAnInterruptedRunDoesNotPass(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	report, err := macp.Runner{Shell: shell.Shell{Dir: t.TempDir()}}.Run(ctx, task(macp.Gate{Command: "sleep 60"}, macp.Gate{Command: "true"}))
	is.New(t).True(err != nil && !report.Passed && len(report.GateResults) == 1 && report.GateResults[0].Outcome == macp.GateNotRun)
}

func TestTheSameTaskInAnotherFolderIsJudgedByItself(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t)
	in := macp.RunInput{TaskInput: macp.TaskInput{Task: task(macp.Gate{Command: "touch started; test -f good && sleep 1"})}}
	h.WriteFile("good", "")
	first, started, passed := h.As(policy.Reader), filepath.Join(h.Dir, "started"), make(chan error)
	go func() { _, err := macp.GateRun.Call(t.Context(), first, in); passed <- err }()
	for _, err := os.Stat(started); err != nil; _, err = os.Stat(started) {
		time.Sleep(5 * time.Millisecond)
	}
	h.Dir = t.TempDir()
	_, err := macp.GateRun.Call(t.Context(), h.As(policy.Reader), in)
	is.Equal(envelope.CodeOf(err), "gate.failed")
	is.NoErr(<-passed)
}
