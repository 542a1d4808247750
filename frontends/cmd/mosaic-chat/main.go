// Command mosaic-chat is the terminal client that `mosaic chat` executes.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/frontends/tui"
)

func main() {
	os.Exit(cli.Run(context.Background(), cli.Env{
		Args: append([]string{"chat"}, os.Args[1:]...), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
		Commands: []cli.Command{app.ChatCommand(run)},
	}))
}

func run(ctx context.Context, env cli.Env, options app.ChatOptions) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process
	client, err := mosaic.Open(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	env.Invoker = client
	return tui.Run(ctx, env, tui.Options(options))
}
