package cli

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mosaicstack/mosaic/capability"
)

const (
	// completeWord is the hidden command that the scripts call with the words so far.
	completeWord = "__complete"
	// filesWord tells a script to let its shell complete a path.
	filesWord = ":files"
)

//go:embed scripts
var scripts embed.FS

var completionCommand = Command{
	Path: "completion", Summary: "Print a shell's completion script", Args: "<bash|zsh|fish>", Choices: []string{"bash", "zsh", "fish"},
	Examples: []string{
		"source <(mosaic completion bash)",
		"source <(mosaic completion zsh)",
		"mosaic completion fish > ~/.config/fish/completions/mosaic.fish",
	},
	Setup: func(*pflag.FlagSet) func(context.Context, Env, []string) error {
		return func(_ context.Context, env Env, args []string) error {
			script, err := scripts.ReadFile("scripts/mosaic." + strings.Join(args, " "))
			if err != nil {
				return usageError("name one shell: bash, zsh or fish")
			}
			_, err = env.Stdout.Write(script)
			return err
		}
	},
}

// complete prints what the last word could become, as lines of word, tab and meaning.
func complete(env Env, words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	partial := words[len(words)-1]
	at, rest, err := tree{env}.resolve(words[:len(words)-1])
	if err != nil {
		return
	}
	for _, offer := range offers(env, at, rest, partial) {
		if offer[0] == filesWord || strings.HasPrefix(offer[0], partial) {
			fmt.Fprintf(env.Stdout, "%s\t%s\n", offer[0], offer[1])
		}
	}
}

func offers(env Env, at node, rest []string, partial string) (pairs [][2]string) {
	switch {
	case at.isGroup():
		for _, child := range (tree{env}).children(at.path) {
			pairs = append(pairs, [2]string{child.name(), child.summary})
		}
	case at.capability != nil:
		pairs = newForm(at.capability).offers(rest, partial)
	case strings.HasPrefix(partial, "-"):
		flags := newFlagSet()
		at.command.Setup(flags)
		flags.VisitAll(func(f *pflag.Flag) { pairs = append(pairs, [2]string{"--" + f.Name, f.Usage}) })
	default:
		pairs = bare(at.command.Choices)
	}
	return pairs
}

func (f *form) offers(rest []string, partial string) (pairs [][2]string) {
	if len(rest) > 0 && strings.HasPrefix(rest[len(rest)-1], "--") {
		if e := f.flag(rest[len(rest)-1][2:]); e != nil && e.Role == capability.Input {
			return bare([]string{filesWord})
		} else if e != nil && e.Kind != capability.Bool {
			return bare(e.Choices)
		}
	}
	for _, e := range f.entries() {
		switch {
		case e.Positional && !strings.HasPrefix(partial, "-"):
			pairs = append(pairs, bare(e.Choices)...)
		case !e.Positional && strings.HasPrefix(partial, "-") && (e.repeats() || !slices.Contains(rest, e.label())):
			pairs = append(pairs, [2]string{e.label(), e.Help})
		}
	}
	return pairs
}

func bare(words []string) (pairs [][2]string) {
	for _, word := range words {
		pairs = append(pairs, [2]string{word})
	}
	return pairs
}
