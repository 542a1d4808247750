//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// offline switches off the harnesses' telemetry and update checks.
var offline = []string{
	"PI_OFFLINE=1", "PI_TELEMETRY=0", "PI_SKIP_VERSION_CHECK=1",
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_ERROR_REPORTING=1", "DISABLE_AUTOUPDATER=1",
}

// codexOffline does the same for Codex.
var codexOffline = []string{
	"-c", "check_for_update_on_startup=false", "-c", "analytics.enabled=false", "-c", "feedback.enabled=false", "-c", `otel.metrics_exporter="none"`,
	"--disable", "plugins", "--disable", "apps",
}

func harnessDir(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(os.Getenv("MOSAIC_TOOLS"), "harnesses")
	if _, err := os.Stat(filepath.Join(dir, "bin/pi")); err != nil {
		t.Fatalf("the harnesses are missing; run these tests with `make e2e`: %v", err)
	}
	return dir
}

// agentShell has the real harnesses on its PATH, and the skill review.
func agentShell(t *testing.T, options ...mosaictest.Option) shell {
	s := shell{Harness: mosaictest.New(t, options...), t: t}
	s.WriteFile(filepath.Join(s.Host.SkillsDir(), "review/SKILL.md"), reviewSkill)
	return s.with(offline...).with("PATH=" + harnessDir(t) + "/bin:" + os.Getenv("PATH"))
}

const reviewSkill = "---\nname: review-well\ndescription: SKILL-CANARY\n---\nReview well.\n"

func (s shell) succeeds(args ...string) string {
	s.t.Helper()
	stdout, stderr, code := s.text(args...)
	if code != 0 {
		s.t.Fatalf("%v: exit %d\n%s%s", args, code, stdout, stderr)
	}
	return stdout + stderr
}

// mailer sends the seat a message.
type mailer func(body string)

// during sends LATE-n while the model has each of the given requests.
func (send mailer) during(requests ...int) func(int, *http.Request) {
	return func(n int, _ *http.Request) {
		if slices.Contains(requests, n) {
			send(fmt.Sprint("LATE-", n))
		}
	}
}

// mailedSeat is an agentShell as a seat of a mosaicd, with one unread message.
func mailedSeat(t *testing.T) (shell, mailer) {
	s := agentShell(t, mosaictest.Brokered())
	host := s.HostOf("dev", policy.Implementer)
	sender := s.As(policy.Orchestrator)
	send := func(body string) {
		if _, err := comms.MessageSend.Call(t.Context(), sender, comms.SendInput{Address: "dev", Body: capability.Private(body)}); err != nil {
			t.Error(err)
		}
	}
	send("MAIL-CANARY")
	s.Host = host
	s.WriteFile(filepath.Join(host.SkillsDir(), "review/SKILL.md"), reviewSkill)
	s.WriteFile(filepath.Join(host.ConfigDir(), "SOUL.md"), "SOUL-CANARY")
	return s, send
}

func (s shell) issueView() string {
	return fmt.Sprintf(`{"instance": "home", "repo": %q, "number": %d}`, s.Repo.FullName, s.Forge.AddIssue(gittest.Issue{Title: "ISSUE-CANARY"}))
}

// What a request holds once the guide, the hook and the tools have each worked.
const (
	guided  = "You are dev, in the lane implementer"
	steered = "Use `mosaic git pr list` instead"
)

func TestHarnessClaude(t *testing.T) {
	t.Parallel()
	s, mail := mailedSeat(t)
	model := newScriptedModel(t,
		turn{{name: "Bash", arguments: `{"command": "tea pr ls"}`}},
		turn{{name: "mcp__mosaic__git_issue_view", arguments: s.issueView()}},
		turn{{name: "Bash", arguments: `{"command": "mosaic identity whoami --format json"}`}},
		turn{{name: "Bash", arguments: `{"command": "mosaic gate run --help"}`}},
	)
	model.hold = mail.during(1, 4)
	config := filepath.Join(s.Dir, "claude-config")
	s = s.with("ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=none", "MOSAIC_HARNESS_CONFIG_CLAUDE_CONFIG_DIR_OVERRIDE="+config)
	s.succeeds("skill", "sync")
	out := s.succeeds("claude", "--permission-mode", "dontAsk", "--append-system-prompt", "USER-CANARY", "--settings", `{"env": {"A": "b"}}`, "-p", "Work.")
	is.New(t).True(strings.Contains(out, "Finished."))
	model.expect(t, 0, guided, "SOUL-CANARY", "USER-CANARY", "SKILL-CANARY", "MAIL-CANARY")
	model.expect(t, 1, steered)
	model.expect(t, 2, "ISSUE-CANARY")
	model.expect(t, 3, "runtime-verified")
	model.expect(t, 4, "has been denied") // what runs a caller's command has no allow rule
	model.expect(t, 2, "LATE-1")          // after a tool call
	model.expect(t, 5, "LATE-4")          // as it was about to stop
	is.New(t).Equal(strings.Count(model.seen()[5], "MAIL-CANARY"), 1)
}

// Claude Code ignores a settings file that it cannot validate, so only a run shows that ours holds.
func TestHarnessClaudeObeysGeneratedSettings(t *testing.T) {
	t.Parallel()
	s := agentShell(t).with("MOSAIC_LANE=reader")
	model := newScriptedModel(t,
		turn{{name: "Bash", arguments: fmt.Sprintf(`{"command": "curl %s/api/v1/repos/a/b/pulls"}`, s.Forge.URL)}},
		turn{{name: "Bash", arguments: `{"command": "mosaic identity whoami --format json"}`}},
	)
	s.succeeds("harness", "policy", "generate")
	s.with("ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY=none").program("claude", "--permission-mode", "dontAsk", "-p", "Work.")
	model.expect(t, 1, steered)
	model.expect(t, 2, "local-asserted")
	s.succeeds("harness", "policy", "check")
}

// program runs a harness without mosaic's launcher, and returns its standard output.
func (s shell) program(name string, args ...string) []byte {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), filepath.Join(harnessDir(s.t), "bin", name), args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = s.Dir, slices.Concat(s.Host.Environ, s.env), &stderr
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s %v: %v\n%s%s", name, args, err, out, &stderr)
	}
	return out
}

func TestHarnessCodex(t *testing.T) {
	t.Parallel()
	s, _ := mailedSeat(t)
	model := newScriptedModel(t,
		turn{{name: "exec_command", arguments: `{"cmd": "tea pr ls"}`}},
		turn{{"mcp__mosaic", "git_issue_view", s.issueView()}},
	)
	s.WriteFile(filepath.Join(s.Host.CodexDir(), "config.toml"), fmt.Sprintf(
		"model = 'm'\nmodel_provider = 'scripted'\ndeveloper_instructions = 'USER-CANARY'\n[model_providers.scripted]\nname = 'scripted'\nbase_url = '%s/v1'\n", model.URL))
	// A person trusts the hooks once, with /hooks. This is Codex's switch for a run without one.
	s.succeeds(append([]string{"codex", "exec", "--strict-config", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "Work."}, codexOffline...)...)
	model.expect(t, 0, guided, "SOUL.md", "USER-CANARY", "review/SKILL.md", "MAIL-CANARY")
	model.expect(t, 1, steered)
	model.expect(t, 2, "ISSUE-CANARY")
}

func TestHarnessCodexRules(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), agentShell(t).with("MOSAIC_LANE=reader")
	s.WriteFile(filepath.Join(s.Host.CodexDir(), "config.toml"), "check_for_update_on_startup = false\n[analytics]\nenabled = false\n")
	s.succeeds("harness", "policy", "generate", "codex")
	decision := func(command string) string {
		var verdict struct {
			Decision string `json:"decision"`
		}
		args := append([]string{"execpolicy", "check", "--rules", filepath.Join(s.Host.CodexDir(), "rules/mosaic.rules"), "--"}, strings.Fields(command)...)
		is.NoErr(json.Unmarshal(s.program("codex", args...), &verdict))
		return verdict.Decision
	}
	is.Equal(decision("mosaic git issue view 1"), "allow")
	is.Equal(decision("mosaic git issue comment 1"), "forbidden")
	is.Equal(decision("tea pr ls"), "forbidden")
	for _, command := range []string{"mosaic", "mosaic gate run", "mosaic seat run dev -- sh", "mosaic claude", "mosaic git repo declare"} {
		is.Equal(decision(command), "")
	}
	is.True(catalog.All().Lookup("seat.start").NotATool && decision("mosaic seat start dev -- sh") != "allow")
	is.True(strings.Contains(string(s.program("codex", "mcp", "get", "mosaic", "--json")), `"git_issue_view"`))

	s.program("codex", "mcp", "add", "other", "--", "true") // Codex's own edits are no drift
	s.succeeds("harness", "policy", "check", "codex")
	expect(t, s.with("MOSAIC_LANE=implementer").call("harness", "policy", "check", "codex"), envelope.Failed, "harness.drift")
}

func TestHarnessLauncherRefusals(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), agentShell(t)
	bin := t.TempDir()
	bare := s.with("PATH=" + bin)
	for _, name := range []string{"claude", "codex", "pi"} {
		expect(t, bare.call(name), envelope.Unavailable, "program.missing")
		is.NoErr(os.WriteFile(filepath.Join(bin, name+".txt"), []byte("#!/bin/sh\necho 0.73.1\n"), 0o600))
		is.NoErr(exec.CommandContext(t.Context(), "install", filepath.Join(bin, name+".txt"), filepath.Join(bin, name)).Run())
		_, stderr, code := bare.text(name)
		is.True(code == 6 && strings.Contains(stderr, "0.73.1 is too old") && strings.Contains(stderr, "npm install"))
	}
	expect(t, s.call("pi", "--seat", "dev"), envelope.Invalid)
	_, _, code := s.text("pi", "--print", "--format", "yaml")
	is.Equal(code, 2)

	printed := s.succeeds("codex", "exec", "--print", "--model", "a b", "--", "--print")
	is.True(strings.HasSuffix(strings.ReplaceAll(printed, " \\\n ", ""), " exec --model 'a b' -- --print\n"))
	_, err := os.Stat(filepath.Join(s.Host.CodexDir(), "rules"))
	is.True(os.IsNotExist(err)) // --print changes nothing

	for _, input := range []string{"", "{", `{"hook_event_name": "PreToolUse", "tool_name": "Bash"}`} {
		_, _, code := s.piping(input).text("harness", "hook")
		is.Equal(code, 2)
	}
}

// Each harness reaches its model through mosaicd, and has the seat's grants and the user's skills.
func TestHarnessInASeat(t *testing.T) {
	t.Parallel()
	s := newStation(t)
	// The station's user cannot enter the home in which the harnesses are installed.
	if exec.CommandContext(t.Context(), "cp", "-al", harnessDir(t), s.dir+"/agents").Run() != nil {
		is.New(t).NoErr(exec.CommandContext(t.Context(), "cp", "-aT", harnessDir(t), s.dir+"/agents").Run())
	}
	s.env = append(append(s.env, "PATH="+s.dir+"/bin:"+s.dir+"/agents/bin:/usr/bin:/bin", "SKILL="+reviewSkill), offline...)
	s.env = append(s.env, "OPENSSL_CONF=/dev/null") // Node still looks for it in that home
	s.must(`mkdir -p .config/mosaic/skills/review; echo "$SKILL" > .config/mosaic/skills/review/SKILL.md; echo "SOUL.md has this" > .config/mosaic/SOUL.md`)
	s.exits(2, []string{"--seat"}, "mosaic claude")
	s.must("cd work; mosaic claude --seat dev-1 --print", "mosaic seat run dev-1", "--workspace "+s.dir+"/work")

	const probe = `mosaic identity whoami --format json; pwd`
	for _, h := range []struct {
		api, path, skill string
		call             toolCall
		args             []string
	}{
		{"anthropic", "", "SKILL-CANARY", toolCall{name: "Bash", arguments: `{"command": "` + probe + `"}`}, []string{"claude", "-p"}},
		{"anthropic", "", "SKILL-CANARY", toolCall{name: "bash", arguments: `{"command": "` + probe + `"}`}, []string{"pi", "-p"}},
		{"openai", "/v1", "review/SKILL.md", toolCall{name: "exec_command", arguments: `{"cmd": "` + probe + `"}`},
			append([]string{"codex", "exec", "--skip-git-repo-check", "--model", "m", "-"}, codexOffline...)},
	} {
		model := newScriptedModel(t, turn{h.call})
		s.must("echo scripted-model-key | mosaic secret provider set model-" + h.api + " --url " + model.URL + h.path + " --input -")
		s.exits(0, []string{"Finished."}, `echo TASK-CANARY | mosaic "$@" --seat dev-1 --workspace work --env `+strings.Join(offline, " --env "), h.args...)
		model.expect(t, 0, "TASK-CANARY", "SOUL.md", "You are dev-1, in the lane implementer", "mosaic git pr create | merge-unchecked | view", h.skill)
		model.expect(t, 1, "runtime-verified", "/workspace")
	}
}
