package tui_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/cli"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/frontends/tui"
)

func gateway(t *testing.T, script modeltest.Script) capability.Invoker {
	return mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithModel(script)).As(mosaictest.Operator)
}

func pipe(ctx context.Context, invoker capability.Invoker, message string, options tui.Options) (stdout, stderr string, err error) {
	var out, notes strings.Builder
	err = tui.Run(ctx, cli.Env{Stdin: strings.NewReader(message), Stdout: &out, Stderr: &notes, Invoker: invoker}, options)
	return out.String(), notes.String(), err
}

func stored(t *testing.T, invoker capability.Invoker) []chat.Message {
	all, err := chat.List.Call(t.Context(), invoker, capability.Everything)
	is.New(t).NoErr(err)
	is.New(t).Equal(len(all.Data.Items), 1)
	list, err := chat.Messages.Call(t.Context(), invoker, chat.MessagesInput{Ref: chat.Ref{ID: all.Data.Items[0].ID}})
	is.New(t).NoErr(err)
	return list.Data.Items
}

func TestPipedInput(t *testing.T) {
	is, invoker := is.New(t), gateway(t, modeltest.Echo)
	stdout, _, err := pipe(t.Context(), invoker, "\ufeff**hi** \x1b[2J\r\n", tui.Options{Continue: true})
	is.NoErr(err)
	is.Equal(stdout, "**hi** \\u001b[2J\n")
	_, stderr, err := pipe(t.Context(), invoker, "call no_such {}", tui.Options{Continue: true})
	is.NoErr(err)
	is.True(strings.HasPrefix(stderr, "tool no_such: denied you have no such tool\n"))
	for _, message := range []string{" \n", "\xff", strings.Repeat("x", 3<<20)} {
		_, _, err = pipe(t.Context(), invoker, message, tui.Options{})
		is.Equal(envelope.StatusOf(err), envelope.Invalid)
	}
	is.Equal(len(stored(t, invoker)), 6)
}

// dropping loses the first Send after so many events. With -1, mosaicd never gets it.
func dropping(invoker capability.Invoker, events int) capability.Invoker {
	first := true
	return capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		if req.CapabilityID != chat.Send.ID || !first {
			return invoker.Invoke(ctx, req, input)
		}
		if first = false; events >= 0 {
			invoker.Invoke(capability.WithProgress(ctx, func(p envelope.Progress) error {
				if events--; events < 0 {
					return nil
				}
				return capability.ProgressOf(ctx)(p)
			}), req, input)
		}
		return envelope.Refuse(req, envelope.Uncertain.New("broker.no_reply", "dropped"))
	})
}

func TestWhereverTheConnectionDropsTheMessageIsSentOnce(t *testing.T) {
	is, invoker := is.New(t), gateway(t, modeltest.Echo)
	_, _, err := pipe(t.Context(), dropping(invoker, 0), "first", tui.Options{})
	is.Equal(envelope.CodeOf(err), "chat.missed") // a new conversation's id was never told
	for events := -1; events <= 5; events++ {
		stdout, _, err := pipe(t.Context(), dropping(invoker, events), "one two three", tui.Options{Continue: true})
		is.NoErr(err)
		is.Equal(stdout, "one two three\n")
		is.Equal(len(stored(t, invoker)), 2*(events+3))
	}
}

func TestAnInterruptStopsTheReply(t *testing.T) {
	is := is.New(t)
	invoker := gateway(t, func(model.Request) modeltest.Answer { return modeltest.Answer{Text: "so far", Hang: true} })
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stdout, _, err := pipe(ctx, capability.InvokerFunc(func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		return invoker.Invoke(capability.WithProgress(ctx, func(p envelope.Progress) error {
			if strings.Contains(string(p.Item), "far") {
				defer cancel()
			}
			return capability.ProgressOf(ctx)(p)
		}), req, input)
	}), "go", tui.Options{})
	is.Equal(envelope.CodeOf(err), "chat.cut_short")
	is.Equal(stdout, "so far\n")
	for len(stored(t, invoker)) < 2 {
		time.Sleep(10 * time.Millisecond)
	}
	is.Equal(stored(t, invoker)[1].Ending, "stopped")
}
