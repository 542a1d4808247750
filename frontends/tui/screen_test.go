package tui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

// play runs a command and all that follow from it, one at a time.
func play(s *screen, cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	switch m := cmd().(type) {
	case tea.BatchMsg:
		for _, next := range m {
			play(s, next)
		}
	default:
		_, cmd = s.Update(m)
		play(s, cmd)
	}
}

func TestALongConversationSaysWhatIsLeftOut(t *testing.T) {
	for over := range 2 {
		var calls []model.Call
		for i := range shown + over - 3 { // the question, the calls and the answer are messages too
			calls = append(calls, model.Call{ID: fmt.Sprint(i), Name: "none"})
		}
		invoker := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithModel(func(req model.Request) modeltest.Answer {
			if len(req.Messages) == 1 {
				return modeltest.Answer{Calls: calls}
			}
			return modeltest.Answer{Text: "the answer"}
		})).As(mosaictest.Operator)
		res, err := chat.Send.Call(t.Context(), invoker, chat.SendInput{Content: "the question"})
		is.New(t).NoErr(err)
		s := newScreen(t.Context(), invoker, chat.SendInput{ConversationID: res.Data.ConversationID})
		play(s, s.Init())
		is.New(t).True(strings.Contains(s.body[0], []string{"the question", "older messages are left out (1)"}[over]))
		is.New(t).True(strings.Contains(s.View().Content, "the answer"))
	}
}

func TestAPastePastADraftsLimitsIsRefusedWhole(t *testing.T) {
	for _, full := range []struct{ draft, more string }{
		{strings.Repeat("a\n", maxDraftLines-1), "\n"},
		{strings.Repeat(strings.Repeat("é", 127)+"a\n", maxDraftBytes/256), "a"},
	} {
		is, s := is.New(t), newScreen(t.Context(), nil, chat.SendInput{})
		play(s, s.Init())
		s.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
		for _, text := range []string{full.draft, full.more} {
			s.Update(tea.PasteMsg{Content: text})
			is.True(s.input.Value() == full.draft)
			is.Equal(strings.Contains(s.View().Content, "nothing was pasted"), text == full.more)
		}
	}
}
