// Package tui is the terminal chat. It calls capabilities only, and all text from outside
// is made inert before it is styled.
package tui

import (
	"context"
	"fmt"
	"os"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

// Options say where a chat starts. Their zero value is a new conversation with the default model.
type Options struct {
	Conversation, Provider, Model string
	// Continue takes the latest conversation, if there is one.
	Continue bool
}

// Run chats on a terminal until the user leaves. Without one, it answers standard input once.
func Run(ctx context.Context, env cli.Env, options Options) error {
	// This also ends a chat that could never work with its verdict, before anything is typed.
	id, err := options.conversation(ctx, env.Invoker)
	if err != nil {
		return err
	}
	to := chat.SendInput{ConversationID: id, Provider: options.Provider, ModelID: options.Model}
	if !isTerminal(env.Stdin) || !isTerminal(env.Stdout) {
		return answerOnce(ctx, env, to)
	}
	session, end := context.WithCancel(ctx)
	defer end()
	s := newScreen(session, env.Invoker, to)
	_, err = tea.NewProgram(s, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithInput(env.Stdin), tea.WithOutput(env.Stdout)).Run()
	if err != nil && ctx.Err() == nil {
		return envelope.Unavailable.New("chat.terminal", "cannot use this terminal (%w); pipe your message in instead", err)
	}
	sayHowToGoOn(env, s.to.ConversationID)
	return nil
}

func (o Options) conversation(ctx context.Context, invoker capability.Invoker) (string, error) {
	if o.Conversation != "" {
		found, err := chat.View.Call(ctx, invoker, chat.Ref{ID: o.Conversation})
		return found.Data.ID, err
	}
	latest, err := chat.List.Call(ctx, invoker, capability.Page{Limit: 1})
	if !o.Continue || len(latest.Data.Items) == 0 {
		return "", err
	}
	return latest.Data.Items[0].ID, err
}

func sayHowToGoOn(env cli.Env, id string) {
	if id != "" {
		fmt.Fprintln(env.Stderr, "to go on: mosaic chat --conversation", cli.InertLine(id))
	}
}

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
