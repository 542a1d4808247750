package fleetcomms

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mosaicstack/mosaic/adapter/internal/child"
	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// repo is a bare repository of this package's own. It holds nothing that cannot be made
// again, so the repair for any damage, a lock that a killed git left included, is reset.
type repo struct {
	dir     string
	environ []string
}

// reset replaces the repository with an empty one.
func (r repo) reset(ctx context.Context) error {
	if err := errors.Join(os.RemoveAll(r.dir), os.MkdirAll(r.dir, 0o700)); err != nil {
		return mailbox.Verdict(err)
	}
	_, err := r.git(ctx, "", "init", "--quiet", "--bare", "--template=")
	return err
}

// statePath is where its user notes how far it has got. A reset forgets that too.
func (r repo) statePath() string { return filepath.Join(r.dir, "mosaic.json") }

// command keeps the user's git configuration, which knows how to sign in, but not the
// variables by which a hook's caller points at another repository. git gets a session of
// its own, so that nothing can ask for a password, and it can be ended with its children.
func (r repo) command(ctx context.Context, args ...string) *exec.Cmd {
	foreground := []string{"-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"--git-dir", r.dir}, foreground, args)...)
	cmd.Env = append(slices.DeleteFunc(slices.Clone(r.environ), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, key)
	}), "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return cmd
}

var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
	"GIT_NAMESPACE", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

// git runs a command and returns its output, even beside an error.
func (r repo) git(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := r.command(ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	var stdout, stderr bytes.Buffer
	err := child.Run(cmd, &stdout, &stderr)
	return stdout.String(), failure(ctx, args[0], err, stderr.String())
}

func failure(ctx context.Context, verb string, err error, stderr string) error {
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay): // a shared ssh connection outlives git
		return nil
	case errors.Is(err, exec.ErrNotFound):
		return envelope.Unavailable.New("program.missing", "git is not on PATH; install it")
	case ctx.Err() != nil:
		stderr = "it did not finish in time"
	}
	first, _, _ := strings.Cut(strings.TrimSpace(stderr), "\n")
	return envelope.Unavailable.New("fleet.unreachable", "git %s failed on the shared repository (%.200s); check its URL in topology.json, and your access to it",
		verb, strings.TrimSpace(first)).Retry()
}
