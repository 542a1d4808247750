package app

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

// chatProgram holds the terminal's libraries, so that no other command pays for them.
const chatProgram = "mosaic-chat"

// ChatOptions are the flags of `mosaic chat`.
type ChatOptions struct {
	Conversation, Provider, Model string
	Continue                      bool
}

// ChatCommand returns `mosaic chat`, which both binaries describe and parse alike.
func ChatCommand(run func(context.Context, cli.Env, ChatOptions) error) cli.Command {
	return cli.Command{
		Path: "chat", Summary: "Chat with the gateway's agent in the terminal",
		Description: "With piped input it sends that as one message, prints the answer and exits with the verdict's code. It needs mosaicd, and runs the program " + chatProgram + ".",
		Examples:    []string{"mosaic chat", "mosaic chat --continue", "echo 'Which issues of acme/widgets are open?' | mosaic chat"},
		Setup: func(flags *pflag.FlagSet) func(context.Context, cli.Env, []string) error {
			var o ChatOptions
			flags.StringVar(&o.Conversation, "conversation", "", "Go on with the conversation that has this `id`")
			flags.BoolVar(&o.Continue, "continue", false, "Go on with your latest conversation")
			flags.StringVar(&o.Provider, "provider", "", "The model's provider, by its `id` (default: the conversation's, else the first)")
			flags.StringVar(&o.Model, "model", "", "The model's `id` (default: the conversation's, else the provider's newest)")
			return func(ctx context.Context, env cli.Env, _ []string) error {
				if o.Conversation != "" && o.Continue {
					return envelope.Invalid.New("usage.invalid", "--conversation does not go with --continue; keep one")
				}
				return run(ctx, env, o)
			}
		},
	}
}

// execChat makes mosaic-chat take this process's place. The one beside mosaic comes first, since it is of the same version.
func execChat(_ context.Context, env cli.Env, _ ChatOptions) error {
	self, _ := os.Executable() // without it, only PATH is left
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), chatProgram))
	if err != nil {
		path, err = exec.LookPath(chatProgram)
	}
	if err != nil {
		return envelope.Unavailable.New("program.missing", "%s is neither beside mosaic nor on PATH; install it from mosaic's archive, or from its source with `make install`", chatProgram)
	}
	err = syscall.Exec(path, append([]string{path}, env.Args[slices.Index(env.Args, "chat")+1:]...), os.Environ())
	return envelope.Unavailable.New("program.missing", "cannot run %s (%w); install it again", path, err)
}
