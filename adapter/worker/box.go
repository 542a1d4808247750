package worker

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/adapter/shell"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// scriptTimeout bounds each of the worker's own steps, which a task's files could make hang.
const scriptTimeout = 30 * time.Minute

// box runs each command in a new sandbox, with dir as its workspace. It implements macp.Shell.
type box struct {
	*Worker
	boundary      seat.Boundary
	dir           string
	readOnly, env []string
	// tasks says that dir holds a task's files.
	tasks bool
}

// start returns when the command and all that it started have ended. The end of ctx ends them.
func (b box) start(ctx context.Context, command []string, p sandbox.Process) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	options := b.Options
	options.Workspace, options.ReadOnly, options.Env = b.dir, slices.Concat(options.ReadOnly, b.readOnly), slices.Concat(options.Env, b.env)
	signals := make(chan os.Signal, 1)
	defer context.AfterFunc(ctx, func() { signals <- syscall.SIGKILL })()
	p.Signals = signals
	code, err := b.Sandbox.Run(seat.Plan{Boundary: b.boundary, Options: options, Command: command}, p)
	if b.tasks && envelope.StatusOf(err) == envelope.Invalid { // for what the task has put in its workspace
		err = &setback{reason: envelope.Classify(err, "").Message}
	}
	return code, err
}

func (b box) capture(ctx context.Context, command []string, stdin io.Reader) (macp.Execution, error) {
	return shell.Shell{}.Capture(func(stdout, stderr io.Writer) (int, error) {
		return b.start(ctx, command, sandbox.Process{Stdin: stdin, Stdout: stdout, Stderr: stderr})
	})
}

// Run implements macp.Shell.
func (b box) Run(ctx context.Context, command string) (macp.Execution, error) {
	return b.capture(ctx, shell.Strict(command), nil)
}

// Revision implements macp.Shell. It asks nobody: a gate may have changed what git would say.
func (box) Revision(context.Context) macp.Revision { return macp.Revision{} }

// script runs one of the worker's own steps. It returns its standard output, unless that is
// to go to into. A step that fails is a setback.
func (b box) script(ctx context.Context, purpose, text string, stdin io.Reader, into io.Writer, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, scriptTimeout)
	defer cancel()
	var printed strings.Builder
	if into == nil {
		into = &printed
	}
	run, err := shell.Shell{}.Capture(func(_, stderr io.Writer) (int, error) {
		return b.start(ctx, append([]string{"/bin/sh", "-ec", text, "sh"}, args...), sandbox.Process{Stdin: stdin, Stdout: into, Stderr: stderr})
	})
	if err == nil && run.ExitCode != 0 {
		err = &setback{fmt.Sprintf("the worker could not %s: %s", purpose, cause(run.Output)), run.Output, run.ExitCode}
	}
	return printed.String(), err
}

// cause returns the first line of a script's output, but for the one in which a push names its remote.
func cause(output string) string {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "To ") {
			return line
		}
	}
	return "it printed nothing"
}
