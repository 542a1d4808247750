// Package tmuxtest runs a private tmux server, with stand-ins for agents.
package tmuxtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Socket is the name of every server's socket. Each has a folder of its own.
const Socket = "fleet"

// T is the part of testing.TB that a Server needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Server is a tmux server that nothing else uses. It starts with its first session.
type Server struct {
	t     T
	dir   string
	agent string
}

// BuildAgent builds the stand-in at path. It must run within mosaic's module.
func BuildAgent(ctx context.Context, path string) error {
	out, err := exec.CommandContext(ctx, "go", "build", "-o", path, "github.com/mosaicstack/mosaic/adapter/tmux/tmuxtest/agent").CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot build the stand-in agent: %w: %s", err, out)
	}
	return nil
}

// New returns a server whose stand-ins run the program at agent. The caller must Stop it.
func New(t T, agent string) *Server {
	t.Helper()
	dir, err := os.MkdirTemp("", "mosaic-tmux-") // short, since a socket's path is bounded
	if err != nil {
		t.Fatalf("tmuxtest: %v", err)
	}
	return &Server{t, dir, agent}
}

// Environ returns the variables through which mosaic finds this server.
func (s *Server) Environ() []string {
	return []string{"TMUX_TMPDIR=" + s.dir, "MOSAIC_FLEET_SOCKET_OVERRIDE=" + Socket}
}

// Stop ends the server and its sessions.
func (s *Server) Stop() {
	_ = s.command("kill-server").Run()
	_ = os.RemoveAll(s.dir)
}

func (s *Server) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), "tmux", append([]string{"-u", "-L", Socket, "-f", os.DevNull}, args...)...)
	cmd.Dir, cmd.Env = s.dir, append(s.Environ(), "HOME="+s.dir, "PATH="+os.Getenv("PATH"), "LANG=C.UTF-8", "SHELL=/bin/sh")
	return cmd
}

// Tmux runs a command that must succeed, and returns its trimmed output.
func (s *Server) Tmux(args ...string) string {
	s.t.Helper()
	out, err := s.command(args...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Pane is one of a server's panes.
type Pane struct {
	*Server
	// ID is its target, such as "%3".
	ID     string
	record string
}

// Session starts a session that runs a program, and waits until that has drawn something.
// Nil runs the stand-in.
func (s *Server) Session(name string, program ...string) Pane {
	s.t.Helper()
	return s.start([]string{"new-session", "-d", "-s", name, "-x", "100", "-y", "30"}, program)
}

// Split is Session for a new pane beside p, which gets the focus.
func (p Pane) Split(program ...string) Pane {
	p.t.Helper()
	return p.start([]string{"split-window", "-t", p.ID}, program)
}

// Agent returns the command of the stand-in, with flags.
func (s *Server) Agent(flags ...string) []string {
	return append([]string{s.agent, "-record", "{record}"}, flags...)
}

func (s *Server) start(command, program []string) Pane {
	s.t.Helper()
	dir, err := os.MkdirTemp(s.dir, "pane-")
	if err != nil {
		s.t.Fatalf("tmuxtest: %v", err)
	}
	p := Pane{Server: s, record: filepath.Join(dir, "record")}
	if program == nil {
		program = s.Agent()
	}
	command = slices.Concat(command, []string{"-P", "-F", "#{pane_id}"})
	for _, word := range program {
		command = append(command, p.expand(word))
	}
	p.ID = s.Tmux(command...)
	p.Await("draw something", func() bool { return p.Screen() != "" })
	return p
}

func (p Pane) expand(text string) string { return strings.ReplaceAll(text, "{record}", p.record) }

// Keys types as a person would. Here and in a program's words, {record} stands for the
// start of the names of the pane's records.
func (p Pane) Keys(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		p.Tmux("send-keys", "-t", p.ID, p.expand(key))
	}
}

// Screen returns what the pane shows.
func (p Pane) Screen() string { return p.Tmux("capture-pane", "-p", "-J", "-t", p.ID) }

// Bytes returns all that the stand-in has read, without the brackets around pastes.
func (p Pane) Bytes() string {
	data, _ := os.ReadFile(p.record + ".bytes")
	return string(data)
}

// Lines returns what was submitted to the stand-in.
func (p Pane) Lines() (lines []string) {
	data, _ := os.ReadFile(p.record + ".lines")
	for line := range strings.Lines(string(data)) {
		lines = append(lines, strings.TrimSuffix(line, "\n"))
	}
	return lines
}

// Await waits until the pane has done something.
func (p Pane) Await(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("the pane did not %s; it shows:\n%s", what, p.Screen())
		}
	}
}

// AwaitText waits until the pane shows text.
func (p Pane) AwaitText(text string) {
	p.t.Helper()
	p.Await("show "+text, func() bool { return strings.Contains(p.Screen(), text) })
}
