// Package workspace gives the gateway's agent files, git and a shell. All of it happens in
// a seat's sandbox, in a folder that belongs to that seat and the caller together.
package workspace

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// MaxOutput is the most bytes of a command's output, or of a file, that are returned.
const MaxOutput = 256 << 10

// Output is how a command ended.
type Output struct {
	ExitCode int `json:"exitCode"`
	// Output holds both of its streams.
	Output    string `json:"output" view:"block"`
	Truncated bool   `json:"truncated"`
}

// Bench runs a command in the caller's workspace, in a seat. It kills the command when ctx ends.
type Bench interface {
	Run(ctx context.Context, seat string, command []string, stdin string) (Output, error)
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{
		"workspace": "Work in a seat's sandbox, as the gateway's agent does", "workspace file": "Read and write its files",
		"workspace shell": "Run commands in it", "workspace git": "Run git in it",
	},
	Capabilities: []capability.Entry{FileRead, FileList, FileWrite, GitRun, ShellRun},
}

// Place names the seat.
type Place struct {
	Seat string `json:"seat" role:"target" validate:"required" help:"The seat whose sandbox and rights it has"`
}

// spec needs a grant by full name, since whoever has one acts as the seat.
func spec(id string, effect capability.Effect, summary, example string) capability.Spec {
	return capability.Spec{
		ID: id, Summary: summary, Examples: []string{"mosaic " + strings.ReplaceAll(id, ".", " ") + " --seat helper " + example},
		Effect: effect, Access: policy.Named, Place: capability.BrokerOnly, Confidential: effect != capability.Read,
	}
}

// must makes a command's failure that of the call.
func must(out Output, err error) (Output, error) {
	if err == nil && out.ExitCode != 0 {
		err = envelope.Failed.New("workspace.command_failed", "it ended with exit code %d; its output is in the data", out.ExitCode).WithData()
	}
	return out, err
}

// PathInput names a file or a folder.
type PathInput struct {
	Place
	Path string `json:"path" role:"argument,positional" default:"." validate:"max=1024" help:"A path in the workspace"`
}

// FileRead reads a file.
var FileRead = capability.Define(spec("workspace.file.read", capability.Read, "Read a file in your workspace", "notes.md"),
	func(ctx context.Context, bench Bench, in PathInput) (Output, error) {
		return must(bench.Run(ctx, in.Seat, []string{"head", "-c", strconv.Itoa(MaxOutput + 1), "--", in.Path}, ""))
	})

// FileList lists a folder.
var FileList = capability.Define(spec("workspace.file.list", capability.Read, "List a folder in your workspace", "src"),
	func(ctx context.Context, bench Bench, in PathInput) (Output, error) {
		return must(bench.Run(ctx, in.Seat, []string{"ls", "-Ap", "--", in.Path}, ""))
	})

// WriteInput is a file's new content.
type WriteInput struct {
	PathInput
	Content capability.Private `json:"content" role:"input" help:"All of its text"`
}

// FileWrite writes a file.
var FileWrite = capability.Define(func() capability.Spec {
	s := spec("workspace.file.write", capability.BoundedMutation, "Write a file in your workspace, and the folders above it", "notes.md --input -")
	s.Idempotency, s.Destructive = capability.ProviderNative, true
	return s
}(), func(ctx context.Context, bench Bench, in WriteInput) (Output, error) {
	return must(bench.Run(ctx, in.Seat, []string{"sh", "-c", `mkdir -p -- "$(dirname -- "$1")" && cat >"$1"`, "write", in.Path}, string(in.Content)))
})

// RunInput is something to run.
type RunInput struct {
	Place
	Timeout time.Duration      `json:"timeout" role:"argument" default:"2m" validate:"min=1s,max=20m" help:"When to kill it"`
	Command capability.Private `json:"command" role:"input" validate:"required" help:"What to run, in shell syntax"`
}

// Wait implements capability.Waiter.
func (in RunInput) Wait() time.Duration { return in.Timeout }

// script runs a shell script. It goes by standard input, and so stays out of the process list.
func script(prefix string) func(context.Context, Bench, RunInput) (Output, error) {
	return func(ctx context.Context, bench Bench, in RunInput) (Output, error) {
		ctx, cancel := context.WithTimeout(ctx, in.Timeout)
		defer cancel()
		out, err := bench.Run(ctx, in.Seat, []string{"sh", "-c", `eval "$(cat)"`}, prefix+strings.TrimPrefix(string(in.Command), prefix))
		if err == nil && out.ExitCode != 0 && ctx.Err() != nil {
			return out, envelope.Failed.New("workspace.timeout", "it was killed after %s; its output so far is in the data", in.Timeout).WithData()
		}
		return must(out, err)
	}
}

func running(id, summary string) capability.Spec {
	s := spec(id, capability.BoundedMutation, summary, "--input -")
	s.NotATool, s.Destructive = true, true
	return s
}

// ShellRun runs a command.
var ShellRun = capability.Define(running("workspace.shell.run", "Run a shell command in your workspace"), script(""))

// GitRun runs git, which reaches the forge with the seat's grants. Git can run any program,
// so a grant of this is worth as much as one of ShellRun.
var GitRun = capability.Define(running("workspace.git.run", `Run git in your workspace, with arguments such as "-C widgets status"`), script("git "))
