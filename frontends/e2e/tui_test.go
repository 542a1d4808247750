//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

const tuiReport = "## Open work\n\nThere are **two** issues, and `go vet` is *clean*. See [the board](https://example.test/board) for the rest of them.\n\n" +
	"1. Fix the crash on start, which happens when the configuration file is empty\n2. Write the 手册\n   - [x] Outline\n\n" +
	"| Issue | Title | Assignee |\n|---|---|---|\n| 41 | Crash on start with an empty file | Ada |\n| 42 | Manual | Grace |\n\n" +
	"```go\nif err != nil {\n\treturn fmt.Errorf(\"cannot read the configuration: %w\", err)\n}\n```\n\n> That is all."

func counted(n int) (text string) {
	for i := range n {
		text += fmt.Sprint("w", i, " ")
	}
	return text + "end."
}

func tuiScript(req model.Request) modeltest.Answer {
	switch last := req.Messages[len(req.Messages)-1]; {
	case last.Role == model.ToolResult:
		return modeltest.Answer{Text: tuiReport}
	case last.Content == "report":
		return modeltest.Answer{Text: "Let me look.", Calls: []model.Call{{ID: "1", Name: "brain_task_list", Arguments: "{}"}, {ID: "2", Name: "rm_rf", Arguments: `{"path": "/"}`}}}
	case last.Content == "hang":
		return modeltest.Answer{Text: "Thinking **hard**", Hang: true}
	case last.Content == "count":
		return modeltest.Answer{Text: counted(150), Pause: 40 * time.Millisecond}
	case last.Content == "refuse":
		return modeltest.Answer{Status: 503}
	default:
		return modeltest.Answer{Text: req.Model.Provider + " heard " + last.Content}
	}
}

// chatAs returns a shell in the home of an operator, or of a user who has logged in.
func chatAs(t *testing.T, name, lane string, options ...mosaictest.Option) shell {
	h := mosaictest.New(t, append([]mosaictest.Option{mosaictest.Brokered(), mosaictest.WithModel(tuiScript)}, options...)...)
	return shell{Harness: h, t: t}.with("HOME=" + h.HostOf(name, lane).Home)
}

func (s shell) openChat() console {
	c := s.console("env " + s.env[0] + " bash --norc")
	c.typeUntil("mosaic chat\r", "Write a message")
	return c
}

// shows waits for each text, and returns the screen. With -v, the test prints it.
func (c console) shows(texts ...string) string {
	c.t.Helper()
	for _, text := range texts {
		c.typeUntil("", text)
	}
	screen := c.tmux("capture-pane", "-p")
	c.t.Log("\n" + screen)
	return screen
}

// The keys, as a terminal sends them.
const ctrlC, ctrlJ, ctrlN, ctrlO, ctrlP, pageUp = "\x03", "\n", "\x0e", "\x0f", "\x10", "\x1b[5~"

func TestTerminalChat(t *testing.T) {
	t.Parallel()
	s := chatAs(t, "ada", policy.UserRole)
	s.SetSecret("model-second", "https://second.example.test", "second-model-key")
	c := s.openChat()
	c.typeUntil("report\r", "That is all")
	c.shows("✓ succeeded brain_task_list", "✗ denied rm_rf", "you have no such tool", "│ 41 ", "There are two issues", "scripted")

	c.tmux("resize-window", "-x", "32", "-y", "24")
	c.shows("Assignee: Grace", "That is all")
	c.typeUntil(pageUp+pageUp, "Let me look")
	c.shows("✗ denied", "more")
	c.tmux("resize-window", "-x", "120", "-y", "20")

	c.typeUntil(ctrlN, "New conversation")
	c.typeUntil(ctrlP, "second")
	c.shows("Models")
	c.typeUntil("sec\r", "Ask anything")
	c.typeUntil("one"+ctrlJ+"two\x1b[200~\rthree\x1b[201~", "three") // a pasted line break sends nothing
	c.shows("› one", "  two")
	c.typeUntil("\r", "second heard one")
	c.shows("┃ three", "enter send")

	c.typeUntil("hang\r", "Thinking hard")
	c.typeUntil(ctrlO, "report")
	c.shows("Conversations")
	c.typeUntil("rep\r", "That is all")
	c.typeUntil(ctrlO, "› one")
	c.typeUntil("\r", "Thinking hard") // the reply has gone on, and is taken up
	c.shows("esc stop")
	c.tmux("send-keys", "Escape")
	c.shows("■ stopped", "enter send")
	c.typeUntil("refuse\r", "503")
	c.shows("enter send")
	c.tmux("set-buffer", strings.Repeat("x\n", 2001), ";", "paste-buffer", "-p")
	c.shows("nothing was pasted")
	c.typeUntil(ctrlC, "mosaic chat --conversation")
	c.typeUntil("echo code$?\r", "code0")
}

func TestTerminalChatObeysNoText(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), chatAs(t, mosaictest.Operator, mosaictest.Operator)
	hostile := "\u009d2;owned\u009c \x1b]2;owned\a &#27;]2;owned&#7; \x1b[45mpink"
	_, err := chat.Send.Call(t.Context(), s.As(mosaictest.Operator), chat.SendInput{Content: capability.Private(hostile)})
	is.NoErr(err)
	c := s.openChat()
	listed := c.typeUntil(ctrlO, `\u009d2;owned`)
	opened := c.typeUntil("\r", "heard")
	is.True(strings.Contains(c.shows(), `\u001b[45mpink`))
	is.True(!strings.Contains(listed+opened, "\x1b[45m"))
	is.True(!strings.Contains(c.tmux("display-message", "-p", "#{pane_title}"), "owned"))
}

func TestTerminalChatTakesUpADroppedReply(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), chatAs(t, "ada", policy.UserRole)
	target, err := url.Parse(s.Daemon.URL)
	is.NoErr(err)
	var down atomic.Bool
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	path := s.HostOf("ada", policy.UserRole).UserTopologyPath()
	topology, err := os.ReadFile(path)
	is.NoErr(err)
	s.WriteFile(path, strings.Replace(string(topology), s.Daemon.URL, proxy.URL, 1))

	c := s.openChat()
	c.typeUntil("count\r", "w5 ")
	down.Store(true)
	proxy.CloseClientConnections()
	c.shows("reconnecting…")
	time.Sleep(time.Second) // long enough for a call to meet only the proxy's own answer
	down.Store(false)
	midway := c.typeUntil("", "w50")
	is.True(strings.Count(midway, "w4 ") == 1 && strings.Contains(midway, "esc stop")) // it streams again, with nothing twice
	is.True(strings.Contains(strings.Join(strings.Fields(c.shows("end.", "enter send")), " "), "count "+counted(150)+" ─"))
}

func TestTerminalChatOutlastsARestart(t *testing.T) {
	t.Parallel()
	var config daemon.Config
	s := chatAs(t, mosaictest.Operator, mosaictest.Operator, mosaictest.WithDaemon(func(c *daemon.Config) { config = *c }))
	is, c := is.New(t), s.openChat()
	c.typeUntil("hang\r", "Thinking hard")
	is.NoErr(s.Daemon.Close())
	c.shows("mosaicd was shut down", "enter send")
	c.typeUntil("still here\r", "unavailable")
	c.shows("› still here") // the draft is back
	var err error
	s.Daemon, err = daemon.Start(t.Context(), config)
	is.NoErr(err)
	c.typeUntil("\r", "heard still here")
}

func TestPipedChatExitsWithTheVerdict(t *testing.T) {
	t.Parallel()
	is, s := is.New(t), chatAs(t, "ada", policy.UserRole)
	stdout, stderr, code := s.piping("report").text("chat")
	is.Equal([]any{stdout, code}, []any{tuiReport + "\n", 0})
	is.True(strings.Contains(stderr, "tool rm_rf: denied"))
	for want, run := range map[int]shell{2: s.piping(""), 4: s.piping("refuse"), 6: {Harness: mosaictest.New(t), t: t, stdin: "hi"}} {
		stdout, stderr, code = run.text("chat", "--continue")
		t.Log(stderr)
		is.Equal([]any{stdout, code}, []any{"", want})
	}
}

func TestPipedChatOutlastsAKilledDaemon(t *testing.T) {
	t.Parallel()
	var asked atomic.Int32
	server := llmtest.Start(func(req model.Request) modeltest.Answer { asked.Add(1); return tuiScript(req) })
	t.Cleanup(server.Close)
	is, s := is.New(t), newStation(t)
	s.exits(6, []string{"mosaic-chat is neither"}, "echo hi | mosaic chat")
	program, err := exec.LookPath("mosaic-chat")
	is.NoErr(err)
	is.NoErr(exec.CommandContext(t.Context(), "install", program, s.dir+"/bin").Run())
	s.must("echo " + llmtest.Key + " | mosaic secret provider set model-anthropic --url " + server.URL + " --input -")

	client := s.command("printf hang | mosaic chat >chat.log 2>&1")
	is.NoErr(client.Start())
	s.await("mosaic conversation list | grep hang")
	waitUntil(t, func() string { return "the model to be asked" }, func() bool { return asked.Load() > 0 })
	_, _ = s.daemon.Process.Kill(), s.daemon.Wait()
	s.startDaemon()
	_ = client.Wait()
	is.Equal(client.ProcessState.ExitCode(), 4)
	s.must("cat chat.log", "mosaicd ended before the reply did")
	is.Equal(asked.Load(), int32(1))
	s.must("printf again | mosaic chat --continue", "heard again")
}
