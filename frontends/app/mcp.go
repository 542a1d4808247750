package app

import (
	"context"
	"errors"
	"io"
	"runtime/debug"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/mcp"
)

var mcpServe = cli.Command{
	Path: "mcp serve", Summary: "Serve what you may do as MCP tools, on standard input and output",
	Description: "It works in either mode. Each tool returns the envelope as structured content.",
	Examples:    []string{"mosaic mcp serve", "mosaic mcp serve --only git,ci,operation"},
	Setup: func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		only := flags.StringSlice("only", nil, "Offer only the capabilities with these `prefixes`, such as git or git.issue")
		return func(ctx context.Context, env cli.Env, _ []string) error {
			if env.Getenv("GOGC") == "" {
				debug.SetGCPercent(400) // the first list of tools would otherwise pay for a collection or two
			}
			server, err := mcp.NewServer(mcp.Config{Catalog: env.Catalog, Invoker: env.Invoker, Only: *only, Version: setup.ThisBuild().Version})
			if err != nil {
				return err
			}
			err = server.Run(ctx, mcp.Draining(&sdk.IOTransport{Reader: io.NopCloser(env.Stdin), Writer: keptOpen{env.Stdout}, MaxLineLength: mcp.MaxMessage}))
			if err == nil || errors.Is(err, io.EOF) || ctx.Err() != nil {
				return nil // the client has ended the session
			}
			return envelope.Invalid.New("mcp.protocol", "the session has ended, because its input must be one JSON-RPC message a line, of at most 48 MiB")
		}
	},
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
