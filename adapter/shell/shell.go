// Package shell runs a gate's commands, each in a process group of its own.
package shell

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mosaicstack/mosaic/adapter/internal/child"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/redact"
)

const (
	// MaxOutput is how much of the end of a command's output is kept.
	MaxOutput = 32 << 10
	// MaxReport is the most standard output that can be read as a review.
	MaxReport = 8 << 20
	// linger is how long children may keep the output open after the shell has exited.
	linger = 200 * time.Millisecond
)

// Shell implements macp.Shell. Its zero value uses the process's folder and environment.
type Shell struct {
	Dir     string
	Environ []string
}

func (s Shell) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Environ
	return cmd
}

// Run implements macp.Shell.
func (s Shell) Run(ctx context.Context, command string) (macp.Execution, error) {
	return s.Capture(func(stdout, stderr io.Writer) (int, error) {
		argv := Strict(command)
		cmd := s.command(ctx, argv[0], argv[1:]...)
		cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, linger
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		if err := child.Run(cmd, stdout, stderr); cmd.Process == nil {
			return 0, err
		}
		_ = cmd.Cancel() // the exit code says the rest
		return cmd.ProcessState.ExitCode(), nil
	})
}

// Capture bounds and masks the output of a command that runs in some other way, such as in a
// sandbox. start runs it to its end, and returns its exit code.
func (s Shell) Capture(start func(stdout, stderr io.Writer) (int, error)) (macp.Execution, error) {
	stdout, both := &tail{limit: MaxReport}, &tail{limit: 2 * MaxOutput}
	code, err := start(io.MultiWriter(stdout, both), both)
	if err != nil {
		return macp.Execution{}, err
	}
	run := macp.Execution{ExitCode: code, Output: s.mask(string(both.data))}
	if !stdout.cut {
		run.Stdout = stdout.data
	}
	// It is cut again after masking, so that no end of a secret is left at its start.
	if both.cut || len(run.Output) > MaxOutput {
		run.Output = "[earlier output is cut]\n" + run.Output[len(run.Output)-min(MaxOutput, len(run.Output)/2):]
	}
	run.Output = strings.ToValidUTF8(run.Output, "\uFFFD")
	return run, nil
}

// mask hides the value of each variable that is named like a credential, and whatever looks like one.
func (s Shell) mask(output string) string {
	if output == "" {
		return ""
	}
	environ := s.Environ
	if environ == nil {
		environ = os.Environ()
	}
	var masker redact.Masker
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		named := func(word string) bool { return strings.Contains(strings.ToUpper(name), word) }
		if len(value) >= 8 && slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "_KEY"}, named) {
			masker.Add(redact.Secret(value))
		}
	}
	return redact.Patterns(masker.Text(output))
}

// Revision implements macp.Shell. Only tracked files make it dirty: gates leave others behind.
func (s Shell) Revision(ctx context.Context) (revision macp.Revision) {
	status, _ := s.command(ctx, "git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no").Output()
	for line := range strings.Lines(string(status)) {
		if commit, ok := strings.CutPrefix(strings.TrimSpace(line), "# branch.oid "); ok && commit != "(initial)" {
			revision.Commit = commit
		}
		revision.Dirty = revision.Dirty || line[0] != '#'
	}
	return revision
}
