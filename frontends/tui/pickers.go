package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

func (s *screen) pickConversation() tea.Cmd {
	return s.offer("Conversations", func() (choices []choice, empty string, err error) {
		res, err := chat.List.Call(s.ctx, s.invoker, capability.Page{Limit: shown})
		for _, c := range res.Data.Items {
			choices = append(choices, choice{c.Title, c.UpdatedAt.Local().Format("Jan 2 15:04"), func() tea.Cmd {
				s.to.Provider, s.to.ModelID = "", "" // it goes on with its own
				return s.open(c.ID)
			}})
		}
		return choices, "You have none yet. Press Esc, and write a message.", err
	})
}

func (s *screen) pickModel() tea.Cmd {
	return s.offer("Models", func() (choices []choice, empty string, err error) {
		res, err := model.ModelList.Call(s.ctx, s.invoker, capability.None{})
		for _, m := range res.Data.Items {
			choices = append(choices, choice{m.ID, m.Provider, func() tea.Cmd {
				s.to.Provider, s.to.ModelID = m.Provider, m.ID
				return nil
			}})
		}
		if len(res.Diagnostics) > 0 {
			return choices, res.Diagnostics[0].Message, err
		}
		return choices, "There are none. An operator adds a provider's key with `mosaic secret provider set`.", err
	})
}

// offer shows a picker at once, and fills it when load returns.
func (s *screen) offer(title string, load func() (choices []choice, empty string, err error)) tea.Cmd {
	p := &picker{title: title, empty: "Loading…"}
	s.picker = p
	return func() tea.Msg {
		choices, empty, err := load()
		if err != nil {
			empty = envelope.Classify(err, envelope.Failed).Message
		}
		return change(func() tea.Cmd { p.choices, p.empty = choices, empty; return nil })
	}
}
