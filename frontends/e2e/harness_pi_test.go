//go:build e2e

package e2e

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/framework"
)

// withPi points Pi at the model, in a folder that only the registry's override names.
func (s shell) withPi(model *scriptedModel) shell {
	dir := filepath.Join(s.Dir, "pi")
	s.WriteFile(dir+"/models.json", fmt.Sprintf(`{"providers": {"scripted": {"baseUrl": "%s/v1", "api": "openai-completions", "apiKey": "none", "models": [{"id": "m"}]}}}`, model.URL))
	s.WriteFile(dir+"/settings.json", `{"defaultProvider": "scripted", "defaultModel": "m", "compaction": {"keepRecentTokens": 1}}`)
	return s.with("MOSAIC_HARNESS_CONFIG_PI_AGENT_DIR_OVERRIDE=" + dir)
}

// session returns the path of Pi's one session, and its goal entries.
func (s shell) session() (path, entries string) {
	s.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(s.Dir, "pi/sessions/*/*.jsonl"))
	is.New(s.t).Equal(len(paths), 1)
	text, _ := os.ReadFile(paths[0])
	for line := range strings.Lines(string(text)) {
		if strings.Contains(line, `"mosaic-goal-state"`) {
			entries += line
		}
	}
	return paths[0], entries
}

func goalReport(status, summary string) toolCall {
	return toolCall{name: "mosaic_goal_report", arguments: fmt.Sprintf(`{"status": %q, "summary": %q, "evidence": ["the tests pass"]}`, status, summary)}
}

const (
	contract  = "[mosaic goal contract]"
	verifying = "This is the verification pass"
	leak      = "ghp_0123456789abcdefghijklmnop"
)

var idleCall = toolCall{name: "bash", arguments: `{"command": "true"}`}

func TestHarnessPi(t *testing.T) {
	t.Parallel()
	s, mail := mailedSeat(t)
	model := newScriptedModel(t,
		turn{{name: "bash", arguments: `{"command": "tea pr ls"}`}},
		turn{{name: "mcp__mosaic__git_issue_view", arguments: s.issueView()}},
	)
	model.hold = mail.during(1)
	s.withPi(model).succeeds("pi", "-p", "Work.") // with no install
	model.expect(t, 0, guided, "SOUL-CANARY", "SKILL-CANARY", "MAIL-CANARY", "act on its verdicts")
	model.expect(t, 1, steered)
	model.expect(t, 2, "ISSUE-CANARY", "LATE-1")
	is.New(t).True(len(model.seen()) == 3 && !strings.Contains(model.seen()[2], contract))
}

func TestHarnessPiGoal(t *testing.T) {
	t.Parallel()
	model := newScriptedModel(t,
		turn{goalReport("continue", "Signed in with "+leak)},
		turn{goalReport("achieved", "Done"), idleCall},
		turn{goalReport("achieved", "Done")},
		turn{idleCall},
		turn{goalReport("achieved", "Checked")},
	)
	is, s := is.New(t), agentShell(t).withPi(model)
	is.NoErr(os.CopyFS(s.Host.ConfigDir(), framework.Files()))
	installed, _ := fs.Glob(framework.Files(), "runtime/pi/*")
	printed := s.succeeds("pi", "--print")
	is.True(strings.Index(printed, s.Host.ConfigDir()+"/"+installed[0]) > strings.Index(printed, s.Host.ConfigDir()+"/runtime/pi/mosaic-extension.ts"))

	out := s.succeeds("pi", "-p", "/goal set Keep token: string, and drop "+leak)
	is.True(strings.Contains(out, "State: achieved, after 5 of"))
	is.Equal(len(model.seen()), 5) // one continuation for each run, and no request after a report
	for i, request := range model.seen() {
		is.Equal(strings.Count(request, contract), 1)
		is.Equal(strings.Contains(request, verifying), i >= 3)
		_, injected, _ := strings.Cut(request, contract)
		is.True(!strings.Contains(injected, leak))
	}
	model.expect(t, 2, "was rejected")
	copies, _ := filepath.Glob(s.Dir + "/pi/extensions/*")
	is.Equal(len(copies), 0) // the extension is loaded from where it is installed
	path, entries := s.session()
	is.True(strings.Contains(entries, "Keep token: string") && !strings.Contains(entries+out, leak))

	is.True(strings.Contains(s.succeeds("pi", "--continue", "-p", "/goal status"), "State: achieved"))
	text, _ := os.ReadFile(path)
	s.WriteFile(path, strings.Replace(string(text), `"goal":"Keep`, `"goal":"`+leak+" ", 1)) // as an older controller stored it
	out = s.succeeds("pi", "--continue", "-p", "/goal set Another")
	is.True(strings.Contains(out, "delete this session") && !strings.Contains(out, leak))
	is.Equal(len(model.seen()), 5)
}

func TestHarnessPiTurnBound(t *testing.T) {
	t.Parallel()
	model := newScriptedModel(t, turn{idleCall}, nil, turn{idleCall}, turn{idleCall})
	out, _, _ := agentShell(t).withPi(model).text("pi", "--mode", "json", "-p", "/goal set --max-turns 3 Never done")
	is.New(t).True(strings.Contains(out, `"phase":"exhausted"`))
	is.New(t).Equal(len(model.seen()), 3)
}

// piSession is Pi in its RPC mode.
type piSession struct {
	t     *testing.T
	stdin io.WriteCloser
	lines <-chan string
	// watchdog kills Pi when one step takes a minute.
	watchdog *time.Timer
}

func (s shell) startPi(args ...string) piSession {
	ctx, cancel := context.WithCancel(context.WithoutCancel(s.t.Context()))
	watchdog := time.AfterFunc(time.Minute, cancel)
	cmd := exec.CommandContext(ctx, "mosaic", append([]string{"pi", "--mode", "rpc"}, args...)...)
	cmd.Dir, cmd.Env = s.Dir, slices.Concat(s.Host.Environ, s.env)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	is.New(s.t).NoErr(cmd.Start())
	lines := make(chan string, 1<<12) // Pi stands still while its output is not read
	go func() {
		defer close(lines)
		r := bufio.NewReader(stdout)
		for line, err := r.ReadString('\n'); err == nil; line, err = r.ReadString('\n') {
			lines <- line
		}
	}()
	s.t.Cleanup(func() {
		watchdog.Reset(time.Minute)
		_, _ = stdin.Close(), cmd.Wait()
		cancel()
	})
	return piSession{s.t, stdin, lines, watchdog}
}

// ask sends a command, and reads on to a line that holds the text.
func (p piSession) ask(kind, message, text string) {
	p.t.Helper()
	fmt.Fprintf(p.stdin, `{"type": %q, "message": %q}`+"\n", kind, message)
	p.await(text)
}

func (p piSession) await(text string) {
	p.t.Helper()
	p.watchdog.Reset(time.Minute)
	for line := range p.lines {
		if strings.Contains(line, "extension_error") || strings.Contains(line, "need attention") {
			p.t.Fatal(line)
		} else if strings.Contains(line, text) {
			return
		}
	}
	p.t.Fatalf("Pi ended without %q", text)
}

// stall leaves the given requests unanswered. held waits for the next of them.
func (m *scriptedModel) stall(t *testing.T, requests ...int) (held func()) {
	waiting := make(chan int, len(requests))
	m.hold = func(n int, r *http.Request) {
		if slices.Contains(requests, n) {
			waiting <- n
			<-r.Context().Done()
		}
	}
	return func() {
		t.Helper()
		select {
		case <-waiting:
		case <-time.After(time.Minute):
			t.Fatalf("no further request came after %d", len(m.seen()))
		}
	}
}

// rewind is an extension that goes back to the first stored goal.
const rewind = `export default (pi) => pi.registerCommand("rewind", {handler: async (_, ctx) => {
	await ctx.navigateTree(ctx.sessionManager.getEntries().find((e) => e.customType === "mosaic-goal-state").id);
}});`

func TestHarnessPiInterruptions(t *testing.T) {
	t.Parallel()
	achieved := turn{goalReport("achieved", "Done")}
	model := newScriptedModel(t, achieved, nil, nil, achieved, achieved)
	held := model.stall(t, 1, 2)
	is, s := is.New(t), agentShell(t).withPi(model)
	s.WriteFile("rewind.ts", rewind)
	pi := s.startPi("--extension", "rewind.ts")
	pi.ask("prompt", "/goal set Ship it", "goal verifying")
	held()
	pi.ask("compact", "", "goal active") // during the verification pass
	held()
	model.expect(t, 2, contract, "verification starts again")
	is.True(!strings.Contains(model.seen()[2], verifying))
	pi.ask("abort", "", "the run was interrupted")
	pi.ask("prompt", "/goal resume", "State: achieved")
	is.Equal(len(model.seen()), 5)

	pi.ask("prompt", "/rewind", "State: active, after 0 of")
	pi.ask("prompt", "/goal pause", "you paused it")
	pi.ask("prompt", "/goal cancel", "you cancelled it")
	is.Equal(len(model.seen()), 5)
}

// Pi aborts the run before it leaves a session, and the extension then waits for it to be idle.
// That wait must end with the session, whose context throws from then on.
func TestHarnessPiLeavesAGoalWithItsSession(t *testing.T) {
	t.Parallel()
	achieved := turn{goalReport("achieved", "Done")}
	model := newScriptedModel(t, nil, achieved, achieved)
	held := model.stall(t, 0)
	pi := agentShell(t).withPi(model).startPi()
	pi.ask("prompt", "/goal set Ship it", "goal active")
	held()
	pi.ask("new_session", "", `"command":"new_session"`)
	pi.ask("prompt", "/goal set Another", "State: achieved")
	is.New(t).True(len(model.seen()) == 3 && !strings.Contains(model.seen()[1], "Ship it"))

	is.New(t).NoErr(pi.stdin.Close())
	pi.await(`"statusKey":"mosaic-goal"}`) // with no text
}
