package tui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

// pipedPatience is how long a script waits for mosaicd to come back.
const pipedPatience = 30 * time.Second

// answerOnce sends standard input. Only the answer goes to standard output.
func answerOnce(ctx context.Context, env cli.Env, in chat.SendInput) (err error) {
	if in.Content, err = readMessage(ctx, env.Stdin); err != nil {
		return err
	}
	var t transcript
	r := &relay{invoker: env.Invoker, patience: pipedPatience, tell: func(n news) {
		if call := t.take(n.Event); call != nil {
			fmt.Fprintln(env.Stderr, cli.InertLine(strings.TrimSpace("tool "+call.Name+": "+call.verdict+" "+call.reason)))
		}
	}}
	reply, err := r.send(ctx, in)
	if ctx.Err() != nil && r.id != "" {
		reply.Content, err = t.partial.String(), interrupt(ctx, env.Invoker, r.id)
	}
	if answer := strings.TrimRight(cli.InertText(reply.Content), "\n"); answer != "" {
		if _, unwritten := fmt.Fprintln(env.Stdout, answer); unwritten != nil && err == nil {
			err = envelope.Unavailable.New("output.unwritable", "cannot write the answer, which is stored in the conversation: %w", unwritten)
		}
	}
	sayHowToGoOn(env, r.id)
	if err == nil && reply.Ending != "" {
		return cutShort(reply.Ending)
	}
	return err
}

func cutShort(why string) error {
	return envelope.Failed.New("chat.cut_short", "the answer is not complete: %s", why)
}

// interrupt stops a reply, which would otherwise go on calling tools after its caller has left.
func interrupt(ctx context.Context, invoker capability.Invoker, id string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	if _, err := chat.Stop.Call(ctx, invoker, chat.Ref{ID: id}); err != nil {
		return envelope.Uncertain.New("call.cancelled", "interrupted, and the reply may go on; end it with `mosaic conversation stop %s`", id)
	}
	return cutShort("stopped")
}

// readMessage gives up when ctx does, since a pipe may never end.
func readMessage(ctx context.Context, stdin io.Reader) (capability.Private, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		if data, err = textfile.ReadAll(stdin, 2*capability.MaxText+2); err == nil { // UTF-16 may take twice the bytes
			data, err = textfile.Decode(data)
		}
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", envelope.Unavailable.New("call.cancelled", "interrupted while reading the message; nothing was sent")
	case err := <-done:
		switch {
		case errors.Is(err, textfile.ErrTooLarge):
			return "", capability.Field{Name: "the message", Role: capability.Input, Kind: capability.Text}.TooLarge()
		case err != nil:
			return "", envelope.Invalid.New("input.invalid", "the message: %w", err)
		case strings.TrimSpace(string(data)) == "":
			return "", envelope.Invalid.New("input.invalid", "standard input is empty; pipe a message in, or run this on a terminal")
		}
		return capability.Private(data), nil
	}
}
