package app

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/adapter/agent"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/goal"
	"github.com/mosaicstack/mosaic/capability/harness"
	"github.com/mosaicstack/mosaic/capability/harness/hook"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/registry"
)

func harnessCommands() []cli.Command {
	commands := []cli.Command{harnessHook, harnessGoal}
	for _, p := range harness.Programs() {
		commands = append(commands, launcher(p))
	}
	return commands
}

var harnessHook = cli.Command{
	Path: "harness hook", Summary: "Answer a harness's hook event on standard input",
	Description: "Before a shell command it blocks tea, curl to a registered forge and the legacy scripts, and names the mosaic command to use. " +
		"At other events it hands over unread messages. Every error is exit 2, the one code that blocks. This guides an agent; only a seat confines one.",
	Examples: []string{`echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "tea pr ls"}}' | mosaic harness hook`},
	Setup: func(*pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		return func(ctx context.Context, env cli.Env, _ []string) error {
			h := hook.Hook{Resolver: registry.NewResolver(registry.ThisHost()), Catalog: env.Catalog, Invoker: env.Invoker, Machine: agent.Machine{}}
			answer, err := h.Answer(ctx, env.Stdin)
			if err == nil && answer != (hook.Answer{}) {
				err = writeJSONLine(env.Stdout, answer)
			}
			if err == nil {
				return nil
			}
			blocking := *envelope.Classify(err, envelope.Invalid)
			blocking.Status = envelope.Invalid
			return &blocking
		}
	},
}

// maxGoalEvent leaves room for every stored state of a long session.
const maxGoalEvent = 64 << 20

var harnessGoal = cli.Command{
	Path: "harness goal", Summary: "Answer an event of Pi's goal extension on standard input",
	Description: "The extension that `mosaic pi` loads runs it. It reads and writes no file.",
	Examples:    []string{`echo '{"type": "command", "text": "help"}' | mosaic harness goal`},
	Setup: func(*pflag.FlagSet) func(context.Context, cli.Env, []string) error {
		return func(_ context.Context, env cli.Env, _ []string) error {
			var event goal.Event
			if json.UnmarshalRead(io.LimitReader(env.Stdin, maxGoalEvent), &event, jsontext.AllowInvalidUTF8(true)) != nil {
				return envelope.Invalid.New("goal.event", "the input must be one event of the goal extension, as JSON of at most 64 MiB; use /goal in `mosaic pi`")
			}
			reply, err := goal.Reduce(event, secretsIn(os.Environ()))
			if err != nil {
				return err
			}
			return writeJSONLine(env.Stdout, reply)
		}
	},
}

// secretsIn knows the tokens and keys in an environment, since a forge's token fits no pattern.
func secretsIn(environ []string) *redact.Masker {
	const shortest = 20 // anything less is a placeholder, and may be an ordinary word
	var secrets redact.Masker
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) >= shortest && (strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_API_KEY")) {
			secrets.Add(redact.Secret(value))
		}
	}
	return &secrets
}

func writeJSONLine[T any](w io.Writer, value T) error {
	text, err := json.Marshal(value, capability.OutputOptions)
	if err == nil {
		_, err = w.Write(append(text, '\n'))
	}
	return err
}
