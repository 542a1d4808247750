package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

func (s *screen) send() tea.Cmd {
	draft := s.input.Value()
	if s.loading || s.replying || strings.TrimSpace(draft) == "" {
		return nil
	}
	in := s.to
	in.Content, s.back, s.started = capability.Private(draft), 0, false
	s.input.Reset()
	sent := &entry{Message: chat.Message{Message: model.Message{Role: model.User, Content: draft}}}
	s.entries = append(s.entries, sent)
	return s.relay(sent, func(ctx context.Context, r *relay) (chat.Reply, error) { return r.send(ctx, in) })
}

// patience is long, since a person can see that it is reconnecting, and leave.
const patience = time.Hour

// relay runs a reply in the background. Its news and its end reach the screen in order.
func (s *screen) relay(sent *entry, run func(context.Context, *relay) (chat.Reply, error)) tea.Cmd {
	changes, ctx := make(chan change, 4096), s.stay
	post := func(c change) {
		select {
		case changes <- c:
		case <-ctx.Done():
		}
	}
	s.replying = true
	go func() {
		reply, err := run(ctx, &relay{invoker: s.invoker, patience: patience, tell: func(n news) { post(func() tea.Cmd { return s.hear(n) }) }})
		post(func() tea.Cmd { return s.finish(sent, reply, err) })
		close(changes)
	}()
	return s.listen(changes)
}

// frame is how long changes collect, so that a fast model is not drawn once for each token.
const frame = 25 * time.Millisecond

func (s *screen) listen(changes <-chan change) tea.Cmd {
	return s.during(func(ctx context.Context) change {
		first, open := <-changes
		capability.Pause(ctx, frame)
		return func() tea.Cmd {
			if !open {
				return nil
			}
			cmds := []tea.Cmd{first()}
			for range len(changes) {
				cmds = append(cmds, (<-changes)())
			}
			return tea.Batch(append(cmds, s.listen(changes))...)
		}
	})
}

func (s *screen) hear(n news) tea.Cmd {
	if s.lost = n.lost; n.lost {
		return nil
	}
	if s.take(n.Event); s.started {
		return nil
	}
	if s.started, s.to.ConversationID = true, n.ConversationID; s.stopping {
		return tea.Batch(s.describe(), s.stop())
	}
	return s.describe()
}

// finish makes a message that was refused the draft again.
func (s *screen) finish(sent *entry, reply chat.Reply, err error) tea.Cmd {
	s.replying, s.lost, s.stopping = false, false, false
	if !s.started && err != nil && envelope.StatusOf(err) != envelope.Uncertain {
		s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool { return e == sent })
		s.input.SetValue(strings.TrimRight(sent.Content+"\n"+s.input.Value(), "\n"))
	}
	if s.end(reply.Ending); err != nil && reply.Ending == "" {
		s.report(err)
	}
	return nil
}

// stop asks mosaicd to end the reply. Before that has begun, hear does so later.
func (s *screen) stop() tea.Cmd {
	if s.stopping = true; !s.started {
		return nil
	}
	ref := chat.Ref{ID: s.to.ConversationID}
	return s.during(func(ctx context.Context) change {
		_, err := chat.Stop.Call(ctx, s.invoker, ref)
		return func() tea.Cmd {
			if err != nil {
				s.report(err)
			}
			return nil
		}
	})
}
