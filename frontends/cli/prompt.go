package cli

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// ask prompts, on a terminal, for each missing field that has a question. A secret
// given as "-" is asked for too, so that it is not echoed. It returns the private answers.
func (f *form) ask(env Env) (envelope.Input, error) {
	input := envelope.Input{}
	open := slices.DeleteFunc(slices.Clone(f.own), func(e *entry) bool {
		secretOnStdin := e.Kind == capability.Secret && slices.Equal(e.words, []string{"-"})
		return !secretOnStdin && (e.Prompt == "" || len(e.words) > 0)
	})
	if len(open) == 0 {
		return input, nil
	}
	fd, isTerminal := terminalOf(env.Stdin)
	if !isTerminal {
		return input, nil
	}
	state, err := term.MakeRaw(fd)
	if err != nil {
		return nil, usageError("cannot prompt on this terminal (%w); pass flags instead", err)
	}
	defer func() { _ = term.Restore(fd, state) }()
	screen := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{env.Stdin, env.Stderr}, "")
	if width, height, err := term.GetSize(fd); err == nil && width > 0 {
		_ = screen.SetSize(width, height)
	}
	for _, e := range open {
		if err := e.ask(screen, input); err != nil {
			_, _ = io.WriteString(env.Stderr, "\r\n")
			return nil, usageError("no answer was given, so nothing was changed")
		}
	}
	return input, nil
}

func (e *entry) ask(screen *term.Terminal, input envelope.Input) error {
	question := cmp.Or(e.Prompt, e.Help)
	if e.Role == capability.Input {
		answer, err := screen.ReadPassword(question + ": ")
		input[e.Name], _ = jsontext.AppendQuote(nil, answer)
		e.words = nil
		return err
	}
	if e.Default != "" {
		question += " [" + e.Default + "]"
	}
	screen.SetPrompt(question + ": ")
	answer, err := screen.ReadLine()
	if answer = strings.TrimSpace(answer); answer != "" {
		e.words = []string{answer}
	}
	return err
}
