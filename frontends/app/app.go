// Package app is the mosaic program. A module with capabilities of its own builds its
// own binary by calling [Main] with them.
package app

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"sync"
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
	interruptible := sync.OnceValue(untilSignal)
	go interruptible() // it starts threads, for which the catalog need not wait
	client, err := mosaic.Open(context.Background(), options...)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return envelope.Invalid.ExitCode()
	}
	return cli.Run(interruptible(), cli.Env{
		Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv,
		Catalog: client.Catalog(), Invoker: approval.Waiting(client), Commands: Commands(),
	})
}

// untilSignal returns a context that the first signal ends, so that the call still gives its
// honest verdict. A second signal ends the process.
func untilSignal() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}
