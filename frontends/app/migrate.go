package app

import (
	"context"
	"io"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/gitcredential"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
)

func migrateCommands() []cli.Command {
	return []cli.Command{shimRun, integrityExec, gitCredential, configEdit}
}

var gitCredential = cli.Command{
	Path: "git credential", Args: "<get|store|erase>", Summary: "Be git's credential helper for the registered instances",
	Description: "It answers only for an instance's exact origin, with your own token, and never in broker mode. It stores and erases nothing. " +
		"Set it up with both lines below, or git gives the token to its other helpers to store. The full path keeps a program on PATH from taking its place.",
	Examples: []string{
		"git config --global --replace-all credential.https://git.example.test.helper ''",
		`git config --global --add credential.https://git.example.test.helper "!'$(command -v mosaic)' git credential"`,
	},
	Choices: []string{"get", "store", "erase"},
	Setup: func(*pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		return func(ctx context.Context, env cli.Env, args []string) error {
			if len(args) != 1 {
				return envelope.Invalid.New("usage.invalid", "git runs this itself; to set it up, see `mosaic git credential --help`")
			}
			if args[0] != "get" { // git asks helpers to ignore what they do not do
				_, err := io.Copy(io.Discard, env.Stdin)
				return err
			}
			return gitcredential.Get(ctx, registry.NewResolver(registry.ThisHost()), env.Stdin, env.Stdout)
		}
	},
}
