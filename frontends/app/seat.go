package app

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
)

var seatRun = cli.Command{
	Path: "seat run", Args: "<seat> -- <command>...", Summary: "Run a command in a seat, in this terminal",
	Description: "The command sees the system read-only, its workspace, and no credential, socket or network but the seat's own way to mosaicd. " +
		"Its exit code and your signals pass through. If a sandbox cannot be made, nothing is run. It is for operators.",
	Examples: []string{"mosaic seat run dev-1 --workspace ./work -- bash", "mosaic seat run dev-1 --read-only /opt/agent -- /opt/agent/bin/agent"},
	Setup: func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		var o seat.Options
		flags.StringVar(&o.Workspace, "workspace", "", "The one writable `folder`, where the command starts")
		flags.StringArrayVar(&o.ReadOnly, "read-only", nil, "A `path` to show read-only, such as where the agent is installed")
		flags.StringArrayVar(&o.Env, "env", nil, "A `variable` as NAME=value; no secret belongs here")
		flags.IntVar(&o.Size, "size", seat.DefaultSize, "`MiB` that the home and /tmp may each hold")
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) < 2 || flags.ArgsLenAtDash() > 1 {
				return envelope.Invalid.New("usage.invalid", "the usage is: mosaic seat run <seat> [--workspace DIR] -- <command>...")
			}
			return runInSeat(ctx, env, args[0], seat.Plan{Options: o, Command: args[1:]})
		}
	},
}

func runInSeat(ctx context.Context, env cli.Env, name string, plan seat.Plan) error {
	signals := sync.OnceValue(sandbox.Signals)
	go signals() // while mosaicd answers
	plan.Workspace = absolute(plan.Workspace)
	for i, path := range plan.ReadOnly {
		plan.ReadOnly[i] = absolute(path)
	}
	program, err := os.Executable()
	if err = envelope.Join(plan.Canonicalize(), err); err != nil {
		return err
	}
	res, err := seat.View.Call(ctx, env.Invoker, identity.SeatInput{Seat: name})
	if err != nil {
		return err
	}
	plan.Boundary = res.Data
	code, err := sandbox.Sandbox{Program: program, Host: registry.ThisHost()}.Run(plan, sandbox.Process{Stdin: env.Stdin, Stdout: env.Stdout, Stderr: env.Stderr, Signals: signals()})
	if err != nil {
		return err
	}
	return cli.ExitCode(code)
}

// absolute leaves a path as it is if it cannot do better, for the plan's check to refuse.
func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil && path != "" {
		return abs
	}
	return path
}

var seatAttach = cli.Command{
	Path: "seat attach", Args: "<seat>", Summary: "Watch and type in the terminal of a started seat",
	Description: "Ctrl-b d leaves it running. Only mosaicd's own user can attach, since that tmux server runs commands on the host.",
	Examples:    []string{"mosaic seat attach dev-1"},
	Setup: func(*pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) != 1 {
				return envelope.Invalid.New("usage.invalid", "the usage is: mosaic seat attach <seat>")
			}
			res, err := seat.List.Call(ctx, env.Invoker, capability.Everything)
			if err != nil {
				return err
			}
			i := slices.IndexFunc(res.Data.Items, func(s seat.Session) bool { return s.Seat == args[0] && s.Terminal != "" })
			if i < 0 {
				return envelope.Failed.New("seat.not_started", "no seat named %.40q is started; see `mosaic seat list`", args[0])
			}
			return attach(res.Data.Items[i].Terminal)
		}
	},
}

// attach returns only if tmux cannot take this process's place.
func attach(socket string) error {
	tmux, err := exec.LookPath("tmux")
	if _, statErr := os.Stat(socket); errors.Is(statErr, os.ErrPermission) {
		return envelope.Denied.New("seat.other_user", "only mosaicd's own user can attach; run this command as that user")
	}
	if err == nil {
		environ := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TMUX=") }) // tmux refuses to nest
		err = syscall.Exec(tmux, []string{"tmux", "-S", socket, "attach-session"}, environ)
	}
	return envelope.Unavailable.New("seat.no_terminal", "cannot run tmux (%w); install it", err)
}
