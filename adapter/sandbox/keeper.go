package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/sandbox/pid1"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/registry"
)

const (
	// tmuxConfig keeps a pane after its command ends, for its output and exit code.
	tmuxConfig = "set -g remain-on-exit on\nset -g history-limit 10000\nset -g set-clipboard off\n"
	// planVersion is the version of the file that tells a pane what to run.
	planVersion  = 1
	pollInterval = 10 * time.Millisecond
	// exitFile is where a pane leaves its exit code, which tmux 3.3 sometimes fails to collect.
	exitFile = "exit-code"
)

// Keeper implements seat.Supervisor and seat.Inspector. Each seat has a tmux server of
// its own, which holds all that is known of its session, so a new Keeper finds it again.
type Keeper struct {
	Sandbox
	// Dir holds a folder for each seat. No seat may see it.
	Dir string

	changing sync.Map // a *sync.Mutex for each seat
}

type storedPlan struct {
	Version int       `json:"version"`
	Plan    seat.Plan `json:"plan"`
}

func (k *Keeper) file(name, file string) string { return filepath.Join(k.Dir, name, "session", file) }

// Terminal returns the path of a seat's tmux socket.
func (k *Keeper) Terminal(name string) string { return k.file(name, "tmux.sock") }

// Started returns the seats that have a tmux socket, whether or not their command has ended.
func (k *Keeper) Started() (names []string) {
	entries, _ := os.ReadDir(k.Dir) // there is none before the first start
	for _, entry := range entries {
		if _, err := os.Stat(k.Terminal(entry.Name())); err == nil {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (k *Keeper) lock(name string) (unlock func()) {
	mu, _ := k.changing.LoadOrStore(name, new(sync.Mutex))
	mu.(*sync.Mutex).Lock()
	return mu.(*sync.Mutex).Unlock
}

func (k *Keeper) tmux(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "tmux", append([]string{"-u", "-S", k.Terminal(name), "-f", k.file(name, "tmux.conf")}, args...)...)
	cmd.Dir, cmd.Env = "/", []string{"HOME=" + k.Host.Home, "PATH=" + k.Host.Getenv("PATH")}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", envelope.Unavailable.New("seat.no_terminal", "tmux failed (%w); check that mosaicd can run it", err).Quoting(stderr.String())
	}
	return string(out), nil
}

// Start implements seat.Supervisor.
func (k *Keeper) Start(ctx context.Context, plan seat.Plan) (seat.Session, error) {
	name := plan.Seat
	if _, err := k.layout(plan); err != nil {
		return seat.Session{}, err
	}
	defer k.lock(name)()
	if session, err := k.Session(ctx, name); err != nil {
		return session, err
	} else if session.State == seat.Running {
		return session, seat.AlreadyRunning(name)
	}
	if err := k.stop(ctx, name, 0); err != nil {
		return seat.Session{}, err
	}
	path := k.file(name, "plan.json")
	text, err := json.Marshal(storedPlan{planVersion, plan})
	if err = errors.Join(err, os.MkdirAll(filepath.Join(k.Dir, name), 0o711), os.MkdirAll(filepath.Dir(path), 0o700), os.RemoveAll(k.file(name, exitFile)),
		os.WriteFile(k.file(name, "tmux.conf"), []byte(tmuxConfig), 0o600), os.WriteFile(path, text, 0o600)); err != nil {
		return seat.Session{}, envelope.Unavailable.New("seat.unwritable", "cannot write the seat's files: %w", err)
	}
	if _, err := k.tmux(ctx, name, "new-session", "-d", "-x", "200", "-y", "50", "-s", name, k.Program, hostWord, path); err != nil {
		return seat.Session{}, err
	}
	return k.awaitEntry(ctx, name, path)
}

// awaitEntry waits until the pane has taken its plan away, which says that the command runs.
func (k *Keeper) awaitEntry(ctx context.Context, name, plan string) (seat.Session, error) {
	for {
		session, err := k.Session(ctx, name)
		_, planErr := os.Stat(plan)
		switch {
		case err != nil:
			return session, envelope.Uncertain.New("seat.unconfirmed", "the seat may have started; see `mosaic seat list`")
		case errors.Is(planErr, fs.ErrNotExist):
			return session, nil
		case session.State != seat.Running:
			return session, k.whyNot(ctx, session)
		}
		time.Sleep(pollInterval)
	}
}

// whyNot explains a session that ended before its command ran.
func (k *Keeper) whyNot(ctx context.Context, session seat.Session) error {
	if code := session.ExitCode; code == nil || *code != pid1.NotFound && *code != pid1.CannotRun {
		return noIsolation("see `mosaic seat logs %s`", session.Seat)
	}
	output, _ := k.Output(ctx, session.Seat) // only mosaic has written to it
	return seat.NotRun(cmp.Or(strings.TrimPrefix(strings.TrimSpace(output), "mosaic: "), "its program is missing, or cannot be executed"))
}

// runHost is the process in a seat's pane.
func runHost(args []string) (int, error) {
	var stored storedPlan
	text, err := os.ReadFile(args[0])
	if err == nil {
		err = json.Unmarshal(text, &stored)
	}
	if err == nil && stored.Version != planVersion {
		err = errors.New("mosaic and mosaicd are of different versions")
	}
	program, programErr := os.Executable()
	if err = errors.Join(err, programErr); err != nil {
		return noSandbox, err
	}
	code, err := Sandbox{program, registry.ThisHost()}.Run(stored.Plan, Process{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Signals: Signals(), Entered: func() { _ = os.Remove(args[0]) },
	})
	if err != nil {
		code = noSandbox
	}
	_ = os.WriteFile(filepath.Join(filepath.Dir(args[0]), exitFile), []byte(strconv.Itoa(code)), 0o600) // tmux usually knows it too
	return code, err
}

// Session implements seat.Supervisor.
func (k *Keeper) Session(ctx context.Context, name string) (seat.Session, error) {
	session, _, err := k.pane(ctx, name)
	return session, err
}

// pane returns the session, and the process of its first pane. An operator may have added others.
func (k *Keeper) pane(ctx context.Context, name string) (session seat.Session, pid int, err error) {
	session = seat.Session{Seat: name, State: seat.Stopped}
	if !listening(ctx, "unix", k.Terminal(name)) {
		return session, 0, ctx.Err()
	}
	// After tmux 3.7, a pane whose program has ended has no pid.
	out, err := k.tmux(ctx, name, "display-message", "-p", "-t", "%0", "#{?pane_pid,#{pane_pid},0} #{session_created} #{pane_dead} #{pane_dead_status}")
	var created, dead int64
	var status string
	if n, _ := fmt.Sscan(out, &pid, &created, &dead, &status); n < 3 {
		return session, 0, err
	}
	session.State, session.StartedAt, session.Terminal = seat.Running, time.Unix(created, 0).UTC(), k.Terminal(name)
	if dead == 1 {
		session.State = seat.Exited
		if text, err := os.ReadFile(k.file(name, exitFile)); err == nil && status == "" {
			status = string(text)
		}
	}
	if code, err := strconv.Atoi(status); err == nil {
		session.ExitCode = &code
	}
	return session, pid, nil
}

// Stop implements seat.Supervisor.
func (k *Keeper) Stop(ctx context.Context, name string, grace time.Duration) error {
	defer k.lock(name)()
	return k.stop(ctx, name, grace)
}

func (k *Keeper) stop(ctx context.Context, name string, grace time.Duration) error {
	session, pid, err := k.pane(ctx, name)
	if err != nil || session.State == seat.Stopped {
		return err
	}
	for _, step := range []struct {
		signal syscall.Signal
		wait   time.Duration
	}{{syscall.SIGTERM, grace}, {syscall.SIGKILL, time.Second}} {
		if session.State == seat.Running && pid > 0 {
			_ = syscall.Kill(pid, step.signal) // it may have just ended
		}
		for end := time.Now().Add(step.wait); session.State == seat.Running && time.Now().Before(end); session, _ = k.Session(ctx, name) {
			time.Sleep(5 * pollInterval)
		}
	}
	if output, err := k.Output(ctx, name); err == nil {
		_ = os.WriteFile(k.file(name, "output.txt"), []byte(output), 0o600) // a full disk must not keep a seat running
	}
	if _, err = k.tmux(ctx, name, "kill-server"); err == nil {
		_ = os.Remove(k.Terminal(name)) // so that nobody finds the server while it ends
	}
	return err
}

// Output implements seat.Supervisor.
func (k *Keeper) Output(ctx context.Context, name string) (string, error) {
	if listening(ctx, "unix", k.Terminal(name)) {
		out, err := k.tmux(ctx, name, "capture-pane", "-p", "-J", "-S", "-", "-t", "%0")
		if shown, _, dead := strings.Cut(out, "\nPane is dead ("); dead && strings.Count(strings.TrimRight(out[len(shown):], "\n"), "\n") == 1 {
			out = shown // tmux's own last line
		}
		return out, err
	}
	text, err := os.ReadFile(k.file(name, "output.txt"))
	if errors.Is(err, fs.ErrNotExist) {
		return "", seat.NeverStarted(name)
	}
	return string(text), err
}
