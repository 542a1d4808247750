package app

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/home"
	"github.com/mosaicstack/mosaic/adapter/pinned"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
)

var integrityExec = cli.Command{
	Path: "integrity exec", Args: "<dir> --pins <file> -- <program> [argument]...", Summary: "Verify a tree, and run a program from the verified bytes",
	Description: "The program is a path below the tree. It runs from a private copy of the whole tree, so what it loads from beside itself is verified too. " +
		"A mismatch is exit 4, and nothing is run; otherwise its exit code passes through.",
	Examples: []string{"mosaic integrity exec ./scripts --pins /etc/mosaic/scripts.pins.json -- git/helper.sh get"},
	Setup: func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		pins := flags.String("pins", "", "The pin `file`, outside the tree")
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) < 2 || *pins == "" || args[0] == "" {
				return envelope.Invalid.New("usage.invalid", "the usage is: mosaic integrity exec <dir> --pins <file> -- <program> [argument]...")
			}
			return runVerified(ctx, env, integrity.TreeInput{Dir: args[0], Pins: *pins}, args[1], args[2:])
		}
	},
}

func runVerified(ctx context.Context, env cli.Env, tree integrity.TreeInput, name string, args []string) error {
	host := registry.ThisHost()
	if err := host.CheckHome(); err != nil {
		return err
	}
	snapshot, err := pinned.Trees{}.Snapshot(ctx, tree, host.SnapshotsDir())
	if err != nil {
		return err
	}
	defer snapshot.Remove() //nolint:errcheck // the next run sweeps it
	program, err := snapshot.Program(name)
	if err != nil {
		return err
	}
	code, err := runInForeground(env, exec.Command(program, args...))
	if err != nil {
		return err
	}
	return cli.ExitCode(code)
}

var configEdit = cli.Command{
	Path: "config edit", Args: "<soul|user|tools>", Summary: "Open the SOUL, USER or TOOLS document in your editor",
	Description: "The editor is $VISUAL, else $EDITOR, else vi. A missing document starts from its template.",
	Examples:    []string{"mosaic config edit soul"},
	Choices:     []string{string(persona.Soul), string(persona.User), string(persona.Tools)},
	Setup: func(*pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) != 1 {
				return envelope.Invalid.New("usage.invalid", "the usage is: mosaic config edit <soul|user|tools>")
			}
			name, err := persona.ParseName(args[0])
			if err != nil {
				return err
			}
			return editDocument(ctx, env, name)
		}
	},
}

func editDocument(ctx context.Context, env cli.Env, name persona.Name) error {
	shelf := home.Shelf{Host: registry.ThisHost()}
	_, exists, err := shelf.Read(name)
	if !exists && err == nil {
		err = shelf.Change(ctx, name, func(template string) (string, error) { return template, nil })
	}
	if !exists && err != nil { // one that exists is opened even if it is broken, to be repaired
		return err
	}
	// As for git, the editor is a shell command and may have flags.
	editor := cmp.Or(env.Getenv("VISUAL"), env.Getenv("EDITOR"), "vi")
	code, err := runInForeground(env, exec.Command("/bin/sh", "-c", editor+` "$1"`, "sh", shelf.Path(name)))
	if err == nil && code != 0 {
		err = envelope.Failed.New("config.editor", "the editor ended with exit code %d; check $VISUAL and $EDITOR", code)
	}
	return err
}

// runInForeground runs cmd with the caller's streams, and returns its exit code as a shell would.
func runInForeground(env cli.Env, cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer func() { signal.Stop(signals); close(signals) }()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = env.Stdin, env.Stdout, env.Stderr
	if err := cmd.Start(); err != nil {
		return 0, envelope.Unavailable.New("program.unstartable", "cannot start the program: %w; a script needs a #! line that names an installed interpreter", err)
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s) // it may have ended
		}
	}()
	_ = cmd.Wait() // the state says the rest
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
