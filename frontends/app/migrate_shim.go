package app

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/legacy"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
)

var shimRun = cli.Command{
	Path: "migrate shim run", Args: "-- <shim> [argument]...", Summary: "Carry out one call of a shim; the shim runs this itself",
	Description: "It exits as the old script did, and refuses any argument that the shim's mapping does not name.",
	Examples:    []string{"mosaic migrate shim run -- ./issue-list.sh --state open"},
	Setup: func(*pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) > 0 {
				if shim, ok := legacy.ReadShim(args[0]); ok {
					mapping, _ := migrate.Select(shim, args[1:])
					return cli.ExitCode(mapping.ExitCode(runShim(ctx, env, mapping, args[1:])))
				}
			}
			// Not exit 2, which an old caller takes for a message that has arrived.
			fmt.Fprintln(env.Stderr, "invalid: the first argument must be a shim's file; write it again with `mosaic migrate shim install` [shim.unreadable]")
			return cli.ExitCode(1)
		}
	},
}

func runShim(ctx context.Context, env cli.Env, mapping migrate.Mapping, args []string) envelope.Status {
	line, _ := json.Marshal(mapping.Deprecation(env.Catalog), capability.OutputOptions) // plain data always marshals
	fmt.Fprintf(env.Stderr, "%s\n", line)
	if err := (legacy.Tree{Host: registry.ThisHost()}).Count(ctx, mapping.Script); err != nil {
		fmt.Fprintf(env.Stderr, "note: this call is not counted for the census: %s [shim.uncounted]\n", envelope.Classify(err, "").Message)
	}
	command, err := mapping.Translate(env.Catalog, args)
	if mapping.Expired(time.Now()) {
		err = envelope.Denied.New("shim.expired", "this shim's last day was %s; use `%s`", mapping.Expires, mapping.Replacement(env.Catalog))
	}
	if err != nil {
		e := envelope.Classify(err, envelope.Invalid)
		fmt.Fprintf(env.Stderr, "%s: %s [%s]\n", e.Status, e.Message, e.Code)
		return e.Status
	}
	if env.Args, env.Commands = command.Args, nil; command.Text != nil {
		env.Stdin = strings.NewReader(*command.Text)
	}
	code := cli.Run(ctx, env)
	for _, status := range envelope.Statuses() {
		if status.ExitCode() == code {
			return status
		}
	}
	return envelope.Failed
}
