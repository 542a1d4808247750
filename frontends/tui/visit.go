package tui

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/model"
)

// visit is the stay in one conversation. Leaving ends its calls, though not a reply in mosaicd.
type visit struct {
	transcript
	about chat.Conversation
	stay  context.Context
	leave func()

	loading, replying, lost bool
	// started says that the reply has begun, and stopping that the user wants it to end.
	started, stopping bool
}

// open shows a conversation, or a new one for "", and takes up a reply that is under way.
func (s *screen) open(id string) tea.Cmd {
	if s.visit != nil {
		s.leave()
	}
	s.visit, s.to.ConversationID, s.back = &visit{loading: id != ""}, id, 0
	if s.stay, s.leave = context.WithCancel(s.ctx); id == "" {
		return nil
	}
	return tea.Batch(s.describe(), s.during(func(ctx context.Context) change {
		stored, err := messages(ctx, s.invoker, id)
		return func() tea.Cmd { return s.opened(stored, err) }
	}))
}

func (s *screen) opened(stored []chat.Message, err error) tea.Cmd {
	if s.loading = false; err != nil {
		s.report(err)
	}
	if len(stored) > 0 && stored[0].Seq > 1 {
		remark := fmt.Sprintf("older messages are left out (%d); `mosaic conversation messages %s --all` lists them", stored[0].Seq-1, s.to.ConversationID)
		s.entries = append(s.entries, &entry{remark: remark})
	}
	for _, m := range stored {
		s.take(chat.Event{Message: &m})
	}
	if n := len(stored); n == 0 || stored[n-1].Role == model.Assistant && len(stored[n-1].Calls) == 0 {
		s.end("")
		return nil
	}
	id := s.to.ConversationID
	s.started = true
	return s.relay(nil, func(ctx context.Context, r *relay) (chat.Reply, error) { return r.follow(ctx, id) })
}

// during does work in the background, and drops its change if the visit has ended by then.
func (s *screen) during(work func(context.Context) change) tea.Cmd {
	v := s.visit
	return func() tea.Msg {
		apply := work(v.stay)
		return change(func() tea.Cmd {
			if s.visit != v {
				return nil
			}
			return apply()
		})
	}
}

// describe fetches the conversation's title and model.
func (s *screen) describe() tea.Cmd {
	ref := chat.Ref{ID: s.to.ConversationID}
	return s.during(func(ctx context.Context) change {
		res, err := chat.View.Call(ctx, s.invoker, ref)
		return func() tea.Cmd {
			if err == nil { // the heading can do without
				s.about = res.Data
			}
			return nil
		}
	})
}
