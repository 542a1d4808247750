package app_test

import (
	"context"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

func TestNoCommandRunsWithAnEmptyFlag(t *testing.T) {
	for _, command := range app.Commands() {
		flags, setup := pflag.NewFlagSet("", pflag.ContinueOnError), command.Setup
		setup(flags)
		command.Setup = func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
			setup(flags)
			return func(context.Context, cli.Env, []string) error { return nil }
		}
		flags.VisitAll(func(f *pflag.Flag) {
			var said strings.Builder
			code := cli.Run(t.Context(), cli.Env{
				Args: append(strings.Fields(command.Path), "--"+f.Name+"="), Stdout: &said, Stderr: &said,
				Getenv: func(string) string { return "" }, Commands: []cli.Command{command},
			})
			if code != 2 || strings.HasPrefix(f.Value.Type(), "string") && !strings.Contains(said.String(), "--"+f.Name+" is empty") {
				t.Errorf("%s --%s: exit %d: %s", command.Path, f.Name, code, &said)
			}
		})
	}
}
