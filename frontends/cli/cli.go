// Package cli is the command line. Commands, flags, help and completion all come from
// the catalog, so it knows no capability by name.
package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Env is the process that the command line runs in.
type Env struct {
	// Args holds the arguments after the program's name.
	Args           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string

	Catalog capability.Catalog
	Invoker capability.Invoker
	// Commands holds what is no capability, because it serves a protocol or hands the
	// terminal to another program.
	Commands []Command
}

// Command is a command that is no capability.
type Command struct {
	Path, Summary, Description string
	// Args describes the arguments in the usage line; empty means that it takes none.
	Args     string
	Examples []string
	// Choices are the words that completion offers as an argument.
	Choices []string
	// Setup declares the flags, and returns the function that runs once they are parsed.
	// Its error is shown as a verdict; an ExitCode is passed on silently.
	Setup func(flags *pflag.FlagSet) func(ctx context.Context, env Env, args []string) error
}

// ExitCode is the error with which a Command ends with a given code.
type ExitCode int

func (ExitCode) Error() string { return "exit code" }

// Run runs one command line and returns the exit code.
func Run(ctx context.Context, env Env) int {
	env.Commands = append([]Command{completionCommand}, env.Commands...)
	if len(env.Args) > 0 && env.Args[0] == completeWord {
		complete(env, env.Args[1:])
		return 0
	}
	out := newOutput(env)
	node, args, err := tree{env}.resolve(env.Args)
	switch {
	case err != nil:
		return out.result(nil, envelope.Refuse(envelope.NewRequest(""), err))
	case node.capability != nil:
		return runCapability(ctx, env, out, node.capability, args)
	case node.command != nil:
		return runCommand(ctx, env, out, node.command, args)
	}
	if !wantsHelp(args) && (out.format != formatTable || len(args) > 0) {
		err := usageError("`%s` needs a command; see `%[1]s --help`", strings.TrimSpace("mosaic "+node.path))
		return out.result(nil, envelope.Refuse(envelope.NewRequest(""), err))
	}
	return out.help(groupHelp(tree{env}, node.path))
}

func runCapability(ctx context.Context, env Env, out *output, d *capability.Definition, args []string) int {
	req := envelope.NewRequest(d.ID)
	form := newForm(d)
	err := form.parse(args, &req)
	if errors.Is(err, pflag.ErrHelp) {
		return out.help(capabilityHelp(form))
	}
	var input envelope.Input
	if err == nil {
		input, err = form.collect(ctx, env, &req)
	}
	if err != nil {
		return out.result(d, envelope.Refuse(req, err))
	}
	if form.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, form.timeout)
		defer cancel()
	}
	ctx = capability.WithProgress(ctx, func(p envelope.Progress) error { return out.progress(d, p) })
	res := env.Invoker.Invoke(ctx, req, input)
	res.Diagnostics = append(res.Diagnostics, form.unread(env.Stdin)...)
	return out.result(d, res)
}

func runCommand(ctx context.Context, env Env, out *output, command *Command, args []string) int {
	flags := newFlagSet()
	run := command.Setup(flags)
	err := parseFlags(flags, command.Path, args)
	if errors.Is(err, pflag.ErrHelp) {
		return out.help(commandHelp(command, flags))
	}
	if err != nil && flags.NArg() > 1 && strings.Contains(command.Args, " -- ") {
		err = usageError("put -- before the command, whose flags are not mosaic's: mosaic %s %s", command.Path, command.Args)
	}
	if err == nil && command.Args == "" && flags.NArg() > 0 {
		err = usageError("`mosaic %s` takes no arguments", command.Path)
	}
	if err == nil {
		err = RefuseEmpty(flags)
	}
	if err == nil {
		err = run(ctx, env, flags.Args())
	}
	if code, ok := errors.AsType[ExitCode](err); ok || err == nil {
		return int(code)
	}
	return out.result(nil, envelope.Refuse(envelope.NewRequest(""), err))
}

func usageError(format string, args ...any) *envelope.Error {
	return envelope.Invalid.New("usage.invalid", format, args...)
}
