// Package app is the mosaic program. A module with capabilities of its own builds its
// own binary by calling [Main] with them.
package app

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/sandbox"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
)

// Commands returns the commands that are no capabilities.
func Commands() []cli.Command {
	return slices.Concat([]cli.Command{mcpServe, seatRun, seatAttach, ChatCommand(execChat)}, coordCommands(), harnessCommands(), migrateCommands())
}

// Main runs the process's command line and returns its exit code.
func Main(options ...mosaic.Option) int {
	if code, handled := sandbox.Main(os.Args[1:]); handled {
		return code
	}
	// The first signal ends the call with its honest verdict; a second ends the process.
	// The watch lasts until the exit, since ending it waits for another thread.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	client, err := mosaic.Open(ctx, options...)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return envelope.Invalid.ExitCode()
	}
	return cli.Run(ctx, cli.Env{
		Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
		Catalog: client.Catalog(), Invoker: approval.Waiting(client), Commands: Commands(),
	})
}
