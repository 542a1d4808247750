//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/tmux/tmuxtest"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/comms/commstest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
)

// standIn builds the stand-in agent beside the mosaic binary.
var standIn = sync.OnceValues(func() (string, error) {
	mosaic, err := exec.LookPath("mosaic")
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(mosaic), "agent")
	return path, tmuxtest.BuildAgent(context.Background(), path)
})

// tmuxSite is a site with a tmux server of its own, and the seat orch to send from.
type tmuxSite struct {
	*tmuxtest.Server
	orch speaker
}

func newTmuxSite(t *testing.T) tmuxSite {
	t.Helper()
	agent, err := standIn()
	if err != nil {
		t.Fatal(err)
	}
	server := tmuxtest.New(t, agent)
	t.Cleanup(server.Stop)
	h := mosaictest.New(t)
	h.Host.Environ = append(h.Host.Environ, server.Environ()...)
	return tmuxSite{server, speakerAt(t, h, "orch")}
}

func inline(id, body string) string {
	return fmt.Sprintf("(mosaic) message %s from orch (asserted): %s [once read: mosaic comms message ack %[1]s]", id, body)
}

func TestTmuxContract(t *testing.T) {
	t.Parallel()
	commstest.Run(t, func(t *testing.T, seats []string) commstest.Fleet {
		site := newTmuxSite(t)
		pane := site.Session(seats[0])
		for _, seat := range seats[1:] {
			site.Session(seat)
		}
		fleet := mosaictest.Fleet(site.orch.Harness, site.orch.Harness)
		fleet.Seen = pane.Lines
		return fleet
	})
}

func TestTmuxKnowsEachAgentsInput(t *testing.T) {
	t.Parallel()
	for _, look := range []string{"plain", "claude", "codex", "pi"} {
		t.Run(look, func(t *testing.T) {
			t.Parallel()
			is, site := is.New(t), newTmuxSite(t)
			pane := site.Session("dev", site.Agent("-look", look)...)
			long := strings.Repeat("wraps over 世界 rows ", 15) + "end"
			want := []string{inline(delivery(t, site.orch.send("dev", long+"\n"), comms.Delivered), long)}

			pane.Keys("half a thought")
			pane.AwaitText("half a thought")
			want = append(want, "half a thought", inline(delivery(t, site.orch.send("dev", "second"), comms.Queued, "tmux.held"), "second"))
			pane.Keys("C-o", "Enter")
			pane.AwaitText("1. Yes")
			pane.Await("take the draft", func() bool { return len(pane.Lines()) == 2 })
			before := pane.Bytes()
			last := delivery(t, site.orch.send("dev", "third"), comms.Queued)
			is.Equal(pane.Bytes(), before) // nothing goes into a dialog

			pane.Keys("C-o")
			pane.Await("close its dialog", func() bool { return !strings.Contains(pane.Screen(), "1. Yes") })
			is.Equal(site.orch.status(last), comms.Delivered) // any call flushes
			is.Equal(pane.Lines(), append(want, inline(last, "third")))
		})
	}
}

func TestTmuxQueuesWhileAPaneTakesNoInput(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][2]string{
		"copy mode":      {"copy-mode", "copy-mode -q"},
		"input disabled": {"select-pane -d", "select-pane -e"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			is, site := is.New(t), newTmuxSite(t)
			pane := site.Session("dev")
			site.Tmux(append(strings.Fields(commands[0]), "-t", pane.ID)...)
			first, second := delivery(t, site.orch.send("dev", "one"), comms.Queued), delivery(t, site.orch.send("dev", "two"), comms.Queued)
			is.Equal(pane.Bytes(), "")
			is.Equal(len(speakerAt(t, site.orch.Harness, "dev").unread()), 2) // they are in its inbox meanwhile

			site.Tmux(append(strings.Fields(commands[1]), "-t", pane.ID)...)
			third := delivery(t, site.orch.send("dev", "three"), comms.Delivered)
			is.Equal(pane.Lines(), []string{inline(first, "one"), inline(second, "two"), inline(third, "three")})
			is.Equal(site.Tmux("list-buffers"), "")
		})
	}
}

func TestTmuxSurvivesADeadPane(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	other, pane := site.Session("other"), site.Session("dev", "sh", "-c", "printf '> '; read line")
	site.Tmux("set", "-g", "remain-on-exit", "on")
	pane.Keys("C-d")
	pane.Await("die", func() bool { return site.Tmux("display", "-p", "-t", pane.ID, "#{pane_dead}") == "1" })
	id := delivery(t, site.orch.send("dev", "hello"), comms.Queued)
	is.Equal(other.Screen(), ">") // the server lives

	site.Tmux("kill-pane", "-t", pane.ID)
	pane = site.Session("dev")
	is.Equal(site.orch.status(id), comms.Delivered)
	is.Equal(pane.Lines(), []string{inline(id, "hello")})
}

func TestTmuxNeverTypesIntoAShell(t *testing.T) {
	t.Parallel()
	for _, program := range [][]string{
		{"bash", "--norc", "-o", "emacs"}, {"dash"}, {"zsh", "-f"}, {"bash", "-c", "PS1='> ' sh -i; true"},
		{"fish", "--no-config", "-C", "function fish_prompt; printf '> '; end"},
	} {
		t.Run(program[0], func(t *testing.T) {
			t.Parallel()
			site := newTmuxSite(t)
			pane := site.Session("dev", append([]string{"env", "PS1=> "}, program...)...)
			pane.AwaitText(">")
			res := site.orch.send("dev", "see `touch ran` > ran")
			delivery(t, res, comms.Queued)
			is.New(t).True(strings.Contains(res.Diagnostics[0].Message, "at a shell"))
			is.New(t).True(!strings.Contains(pane.Screen(), "mosaic"))
		})
	}
}

// A shell's prompt for the rest of a command is "> " too, and script hides the shell as ssh would.
func TestTmuxNeverTypesIntoAHiddenShell(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	pane := site.Session("dev", "script", "-q", "-c", "bash --norc", os.DevNull)
	defer func() { // script would outlive its terminal
		pane.Keys("EOF", "Enter", "echo left >{record}.lines; exit", "Enter")
		pane.Await("leave", func() bool { return len(pane.Lines()) > 0 })
	}()
	pane.Keys("cat <<EOF", "Enter")
	pane.Await("ask for more", func() bool { return strings.HasSuffix(pane.Screen(), "\n>") })
	res := site.orch.send("dev", "see `touch ran`")
	delivery(t, res, comms.Queued)
	is.True(strings.Contains(res.Diagnostics[0].Message, "a shell behind script"))
	is.True(!strings.Contains(pane.Screen(), "mosaic"))
}

func TestTmuxKeepsAMessageFromANamesakeOnAnotherSocket(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	pane := site.Session("dev")
	site.Tmux("copy-mode", "-t", pane.ID)
	id := delivery(t, site.orch.send("dev", "hello"), comms.Queued)

	other := newTmuxSite(t)
	namesake := other.Session("dev")
	socket := other.Tmux("display", "-p", "#{socket_path}")
	is.NoErr(os.Symlink(socket, filepath.Join(filepath.Dir(site.Tmux("display", "-p", "#{socket_path}")), "other")))
	own := delivery(t, speaker{site.orch.with("MOSAIC_FLEET_SOCKET_OVERRIDE=other")}.send("dev", "yours"), comms.Delivered)
	is.Equal(namesake.Lines(), []string{inline(own, "yours")})

	site.Tmux("copy-mode", "-q", "-t", pane.ID)
	is.Equal(site.orch.status(id), comms.Delivered)
	is.Equal(pane.Lines(), []string{inline(id, "hello")})
}

func TestTmuxFindsAProgramAboveAShell(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	agent := strings.Join(site.Agent(), " ")
	wrapped := site.Session("wrapped", "bash", "-c", agent+"; true")
	started := site.Session("started", "env", "PS1=$ ", "bash", "--norc")
	started.Keys(agent, "Enter")
	started.Await("start the agent", func() bool { return started.Screen() == ">" })
	// This one reads in line mode, and is then busy for longer than a sender waits.
	script := site.Session("script", "sh", "-c", `printf '> '; read -r line; printf '%s\n' "$line" >{record}.lines; sleep 60`)
	for seat, pane := range map[string]tmuxtest.Pane{"wrapped": wrapped, "started": started, "script": script} {
		id := delivery(t, site.orch.send(seat, "hello"), comms.Delivered)
		is.Equal(pane.Lines(), []string{inline(id, "hello")})
	}
}

// A program that shows a prompt but never reads leaves the line to the shell beneath it.
func TestTmuxLineDoesNothingInAShellThatFindsIt(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash --norc", "dash", "zsh -f", "fish --no-config"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			site, dir := newTmuxSite(t), t.TempDir()
			pane := site.Session("dev", "sh", "-c", fmt.Sprintf("cd '%s'; printf '> '; until [ -e ../go ]; do sleep 0.1; done; exec %s", dir, shell))
			delivery(t, site.orch.send("dev", "see `touch a` $(touch b) > c; touch d; echo"), comms.Unconfirmed)
			before := pane.Screen()
			site.orch.WriteFile(filepath.Join(dir, "../go"), "")
			pane.Await("start the shell", func() bool { return pane.Screen() != before })
			pane.Keys("C-u", "touch done", "Enter")
			pane.Await("run the next line", func() bool { _, err := os.Stat(filepath.Join(dir, "done")); return err == nil })
			made, _ := os.ReadDir(dir)
			is.New(t).Equal(len(made), 1)
		})
	}
}

func TestTmuxTakesOnlyExactNames(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	panes := []tmuxtest.Pane{site.Session("dev-10"), site.Session("site.orch"), site.Session("dev:old")}
	for _, address := range []string{"dev-1", "dev", "dev*", "", "=dev-10", "dev-10:", "site.orch", "0", panes[0].ID} {
		expect(t, site.orch.send(address, "hello"), envelope.Invalid)
	}
	is.True(strings.Contains(site.orch.send("dev-1", "hello").Diagnostics[0].Message, `did you mean "dev-10"`))
	is.Equal(panes[0].Bytes()+panes[1].Bytes()+panes[2].Bytes(), "")
}

func TestTmuxPicksTheAgentsPane(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	first := site.Session("dev")
	shell := first.Split("env", "PS1=> ", "sh")
	site.Tmux("set", "-w", "-t", first.ID, "synchronize-panes", "on")
	delivery(t, site.orch.send("dev", "one"), comms.Delivered)
	is.Equal(shell.Screen(), ">") // though it has the focus, and is synchronized

	second := first.Split()
	expect(t, site.orch.send("dev", "lost"), envelope.Invalid, "address.ambiguous")
	site.Tmux("set", "-p", "-t", second.ID, "@mosaic-agent", "on")
	id := delivery(t, site.orch.send("dev", "two"), comms.Delivered)
	is.Equal(second.Lines(), []string{inline(id, "two")})
	is.Equal(len(first.Lines()), 1)
}

func TestTmuxWaitsForABusyReader(t *testing.T) {
	t.Parallel()
	site := newTmuxSite(t)
	pane := site.Session("dev", site.Agent("-lag", "800ms")...)
	id := delivery(t, site.orch.send("dev", "hello"), comms.Delivered)
	is.New(t).Equal(pane.Lines(), []string{inline(id, "hello")})
}

func TestTmuxNeverResendsADraft(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	pane := site.Session("dev", site.Agent("-lose-enter")...)
	res := site.orch.send("dev", "hello")
	id := delivery(t, res, comms.Unconfirmed, "comms.unconfirmed", "tmux.held")
	is.True(!res.Diagnostics[0].Retryable)

	pane.Keys("C-u")
	pane.Await("clear its input", func() bool { return pane.Screen() == ">" })
	is.Equal(delivery(t, site.orch.send("dev", "hello"), comms.Unconfirmed), id)
	is.Equal(delivery(t, site.orch.send("dev", "hello", "--idempotency-key", res.IdempotencyKey), comms.Unconfirmed), id)
	is.Equal(site.orch.status(id), comms.Unconfirmed)
	is.Equal(pane.Bytes(), inline(id, "hello")+"\r\x15")

	expect(t, speakerAt(t, site.orch.Harness, "dev").message("ack", id), envelope.Succeeded)
	is.Equal(delivery(t, site.orch.send("dev", "hello"), comms.Acknowledged), id) // which settles it
}

func TestTmuxTypesOnlyPlainText(t *testing.T) {
	t.Parallel()
	is, site, spy := is.New(t), newTmuxSite(t), spyOn(t, "tmux", `echo "$@" >>"${0%/*}/argv"`)
	pane := site.Session("dev", site.Agent("-look", "claude")...)
	orch, want := speaker{site.orch.with("PATH=" + spy + ":" + os.Getenv("PATH"))}, ""
	for _, body := range []string{"C-c", "-n canary", "canary;", "#{pane_id} 'canary' \\"} {
		want += inline(delivery(t, orch.send("dev", body), comms.Delivered), body) + "\r"
	}
	for _, body := range []string{"two\nlines", "a\x1b[201~\rcanary", "stop\x03", "a\u009b2J", "a\tb", strings.Repeat("canary ", 100_000)} {
		id := delivery(t, orch.send("dev", body, "--subject", "Plan"), comms.Delivered)
		want += fmt.Sprintf("(mosaic) message %s from orch (asserted): Plan [to read it: mosaic comms message view %[1]s]\r", id)
	}
	is.Equal(pane.Bytes(), want)
	argv, err := os.ReadFile(filepath.Join(spy, "argv"))
	is.NoErr(err)
	is.True(strings.Contains(string(argv), "paste-buffer") && !strings.Contains(string(argv), "canary"))
}

func TestTmuxLearnsAPromptFromAFile(t *testing.T) {
	t.Parallel()
	site := newTmuxSite(t)
	pane := site.Session("dev", "sh", "-c", `while printf 'aider> '; read -r line; do printf '%s\n' "$line" >>{record}.lines; done`)
	id := delivery(t, site.orch.send("dev", "hello"), comms.Queued)
	site.orch.WriteFile(site.orch.Host.PromptsPath(), `{"schemaVersion": 1, "prompts": [{"name": "aider", "before": "("}]}`)
	expect(t, site.orch.send("dev", "lost"), envelope.Invalid, "config.invalid")
	site.orch.WriteFile(site.orch.Host.PromptsPath(), `{"schemaVersion": 1, "prompts": [{"name": "aider", "before": "aider> "}]}`)
	is.New(t).Equal(site.orch.status(id), comms.Delivered)
	is.New(t).Equal(pane.Lines(), []string{inline(id, "hello")})
}

func TestTmuxIsWatchedByMosaicd(t *testing.T) {
	t.Parallel()
	is, site := is.New(t), newTmuxSite(t)
	site.orch.Route("home", map[string]registry.CommsRoute{registry.LocalRoute: {Kind: registry.Tmux}})
	d, err := daemon.Start(t.Context(), daemon.Config{StateDir: t.TempDir(), Host: site.orch.Host})
	is.NoErr(err)
	t.Cleanup(func() { is.NoErr(d.Close()) })
	operator := speakerAt(t, mosaictest.New(t), "boss")
	operator.WriteFile(operator.Host.UserTopologyPath(), fmt.Sprintf(`{"schemaVersion": 1, "mode": "broker", "broker": {"socket": %q}}`, d.State.OperatorSocket()))

	pane := site.Session("dev")
	pane.Keys("draft")
	pane.AwaitText("draft")
	id := delivery(t, operator.send("dev@home", "hello"), comms.Queued)
	pane.Keys("C-u")
	pane.Await("get the message with no further call", func() bool { return len(pane.Lines()) > 0 })
	is.Equal(pane.Lines(), []string{strings.Replace(inline(id, "hello"), "orch (asserted)", "operator (verified)", 1)})

	delivery(t, operator.send("operator", "needs no session"), comms.Delivered)
	is.Equal(len(operator.unread()), 1)
}

func TestTmuxWithoutAServer(t *testing.T) {
	t.Parallel()
	site := newTmuxSite(t)
	expect(t, site.orch.send("dev", "hello"), envelope.Unavailable, "tmux.unavailable")
	expect(t, site.orch.call("comms", "peer", "list"), envelope.Unavailable)
	is.New(t).Equal(len(speakerAt(t, site.orch.Harness, "dev").unread()), 0)
}
