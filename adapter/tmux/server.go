package tmux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/internal/child"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// commandTimeout bounds one tmux command, since a stopped server answers none.
const commandTimeout = 5 * time.Second

// Server is a tmux server that someone else has started.
type Server struct {
	// Socket is its name, as in tmux -L. The default server is never assumed.
	Socket string
	// Path, if set, is instead the socket of a started seat's own server, as in tmux -S.
	Path string
	// Environ is the environment of the tmux command. Its TMUX_TMPDIR says where sockets are.
	Environ []string
}

// socket tells one server from another.
func (s Server) socket() string { return cmp.Or(s.Path, s.Socket) }

// run runs a list of tmux commands. Text for a pane goes in stdin, never in args.
func (s Server) run(ctx context.Context, stdin string, args ...string) (string, error) {
	if s.socket() == "" {
		return "", envelope.Invalid.New("config.invalid",
			`messages within this site go through tmux, but config.json names no socket; add "fleet": {"socket": "NAME"} for the server of tmux -L NAME`).At("fleet.socket")
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	flag := "-L"
	if s.Path != "" {
		flag = "-S"
	}
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u", flag, s.socket()}, args...)...)
	cmd.Env, cmd.Stdin, cmd.WaitDelay = s.Environ, strings.NewReader(stdin), time.Second
	var stdout, stderr bytes.Buffer
	switch err := child.Run(cmd, &stdout, &stderr); {
	case errors.Is(err, exec.ErrNotFound):
		return "", envelope.Unavailable.New("program.missing", "tmux is not on PATH; install it, or choose another comms.local in topology.json")
	case err != nil:
		return "", envelope.Unavailable.New("tmux.unavailable", "tmux on the socket %q did not answer; check that the fleet is running", s.socket()).Quoting(stderr.String()).Retry()
	}
	return stdout.String(), nil
}

// panes returns the panes of every session. Sessions are picked from this list, because
// tmux would take a name for a prefix or a pattern.
func (s Server) panes(ctx context.Context) (panes []pane, err error) {
	out, err := s.run(ctx, "", "list-panes", "-a", "-F", paneFormat)
	for line := range strings.Lines(out) {
		if p, ok := s.parsePane(line); ok && (s.Path == "" || p.id == 0) { // any other pane of a seat's server is outside its sandbox
			panes = append(panes, p)
		}
	}
	return panes, err
}

// look returns a pane's state and its screen, as of one moment.
func (s Server) look(ctx context.Context, id int) (pane, screen, error) {
	target := pane{id: id}.target()
	out, err := s.run(ctx, "", "display-message", "-p", "-t", target, paneFormat, ";", "capture-pane", "-p", "-e", "-t", target)
	state, text, _ := strings.Cut(out, "\n")
	p, ok := s.parsePane(state)
	if err == nil && (!ok || p.id != id) { // tmux answers for a missing pane with empty fields
		err = envelope.Unavailable.New("tmux.unavailable", "the pane %s is gone", target).Retry()
	}
	return p, parseScreen(text, p.x, p.y), err
}

// paste puts text into a pane if the pane is still as p describes it, and reports
// whether it did. The test and the paste are one step for the server: a paste into a
// dead pane would crash it. Unlike keys, a paste is not copied to synchronized panes.
func (s Server) paste(ctx context.Context, p pane, text string, bracketed bool) (bool, error) {
	buffer, flags := "mosaic-"+envelope.NewID(), "-d"
	if bracketed {
		flags = "-dp"
	}
	out, err := s.run(ctx, text, "load-buffer", "-b", buffer, "-", ";", "if-shell", "-F", "-t", p.target(), p.unchanged(),
		fmt.Sprintf("paste-buffer %s -b %s -t %s ; display-message -p pasted", flags, buffer, p.target()),
		fmt.Sprintf("delete-buffer -b %s ; display-message -p refused", buffer))
	if answer := strings.TrimSpace(out); answer == "pasted" || answer == "refused" {
		return answer == "pasted", nil
	}
	_, _ = s.run(ctx, "", "delete-buffer", "-b", buffer) // it holds a body, and may be left
	return false, envelope.Join(err, envelope.Uncertain.New("tmux.no_reply", "tmux did not say whether it pasted"))
}
