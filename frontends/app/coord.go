package app

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/adapter/worker"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
)

func coordCommands() []cli.Command { return []cli.Command{workerRun} }

var workerRun = cli.Command{
	Path: "worker run", Args: "<seat> [-- <harness argument>...]", Summary: "Claim tasks and do them in a seat, until interrupted",
	Description: "Each task runs in a sandbox on a private clone, and its gates in others on a clean checkout of the result, which becomes a branch. " +
		"Start as many as you like. It is for operators.",
	Examples: []string{"mosaic worker run dev-1", "mosaic worker run dev-1 --checkout . --read-only /opt/go --exit-when-idle 1m", "mosaic worker run dev-1 -- --model sonnet"},
	Setup: func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		var w worker.Worker
		flags.StringVar(&w.Repo, "checkout", "", "The local repository `folder` for tasks that name none on a forge (default: an empty one in ~/.local/state/mosaic/work.git)")
		flags.StringVar(&w.Claim.Mission, "mission", "", "Take only the tasks of the mission with this `id`, and end when it does")
		flags.StringVar(&w.Claim.Site, "site", "", "Take the tasks of this `site` (default: mosaicd's own)")
		flags.DurationVar(&w.Claim.Term, "term", coord.DefaultLease, "How long after this worker's death its task goes to another")
		flags.BoolVar(&w.Once, "once", false, "End after one attempt")
		flags.DurationVar(&w.Idle, "exit-when-idle", 0, "End once no task has been ready for this long")
		flags.StringVar(&w.Dir, "dir", "", "The `folder` for clones (default: ~/.cache/mosaic/worker)")
		flags.StringArrayVar(&w.Options.ReadOnly, "read-only", nil, "A `path` to show read-only, such as where a compiler is installed")
		flags.StringArrayVar(&w.Options.Env, "env", nil, "A `variable` as NAME=value; no secret belongs here")
		flags.IntVar(&w.Options.Size, "size", seat.DefaultSize, "`MiB` that the home and /tmp may each hold")
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) == 0 || len(args) > 1 && flags.ArgsLenAtDash() != 1 || w.Claim.Term <= 0 || w.Idle < 0 {
				return envelope.Invalid.New("usage.invalid", "the usage is: mosaic worker run <seat> [--checkout DIR], with lengths of time above zero")
			}
			w.Claim.Seat, w.HarnessArgs, w.Invoker, w.Log = args[0], args[1:], env.Invoker, env.Stderr
			return runWorker(ctx, &w)
		}
	},
}

func runWorker(ctx context.Context, w *worker.Worker) error {
	host := registry.ThisHost()
	w.Repo, w.Dir = absolute(w.Repo), absolute(cmp.Or(w.Dir, host.WorkerDir()))
	for i, path := range w.Options.ReadOnly {
		w.Options.ReadOnly[i] = absolute(path)
	}
	program, err := os.Executable()
	if err = envelope.Join(host.CheckHome(), w.Options.Canonicalize(), err); err != nil {
		return err
	}
	w.Sandbox = sandbox.Sandbox{Program: program, Host: host}
	return w.Run(ctx)
}
