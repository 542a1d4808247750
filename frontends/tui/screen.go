package tui

import (
	"context"
	"strings"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// screen is the tea.Model. Only Update changes it: a command returns a change instead.
type screen struct {
	ctx     context.Context
	invoker capability.Invoker
	// to is where the next message goes, and to which model if one was chosen.
	to chat.SendInput
	*visit

	input         textarea.Model
	picker        *picker // nil unless one is open
	width, height int
	body          []string
	// back is how many lines the view is scrolled up from the end.
	back int
}

// change is a message that Update runs.
type change func() tea.Cmd

func newScreen(ctx context.Context, invoker capability.Invoker, to chat.SendInput) *screen {
	input := textarea.New()
	input.Placeholder, input.ShowLineNumbers = "Write a message", false
	input.DynamicHeight, input.MinHeight, input.MaxWidth, input.MaxContentHeight = true, 1, 0, capability.MaxText
	input.KeyMap.InsertNewline = key.NewBinding(key.WithKeys("ctrl+j", "alt+enter", "shift+enter"))
	input.KeyMap.Paste.SetEnabled(false) // the terminal pastes, also from afar
	input.SetPromptFunc(2, func(info textarea.PromptInfo) string {
		if info.LineNumber == 0 {
			return "› "
		}
		return "  "
	})
	state := textarea.StyleState{Placeholder: lipgloss.NewStyle().Faint(true), Prompt: lipgloss.NewStyle().Foreground(lipgloss.Cyan), Selection: lipgloss.NewStyle().Reverse(true)}
	input.SetStyles(textarea.Styles{Focused: state, Blurred: state})
	input.SetVirtualCursor(false)
	input.Focus()
	return &screen{ctx: ctx, invoker: invoker, to: to, input: input, width: 80, height: 24}
}

// Init implements tea.Model.
func (s *screen) Init() tea.Cmd { return s.open(s.to.ConversationID) }

// Update implements tea.Model.
func (s *screen) Update(message tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	switch m := message.(type) {
	case change:
		cmd = m()
	case tea.WindowSizeMsg:
		s.width, s.height = max(m.Width, 4), m.Height
		s.input.MaxHeight = max(s.height/3, 1)
		s.input.SetWidth(s.width)
	case tea.KeyPressMsg:
		cmd = s.press(m)
	case tea.PasteMsg:
		s.paste(m.Content)
	}
	body := s.lines(s.width)
	if s.back > 0 { // what is being read stays in place
		s.back += len(body) - len(s.body)
	}
	s.body, s.back = body, max(min(s.back, len(body)-s.bodyHeight()), 0)
	return s, cmd
}

func (s *screen) press(k tea.KeyPressMsg) (cmd tea.Cmd) {
	if s.picker != nil {
		return s.pressInPicker(k)
	}
	switch name, empty := k.String(), s.input.Value() == ""; {
	case name == "enter":
		return s.send()
	case s.replying && (name == "esc" || name == "ctrl+c" && !s.stopping):
		return s.stop()
	case name == "ctrl+c" && !empty:
		s.input.Reset()
	case name == "ctrl+c", name == "ctrl+d" && empty:
		return tea.Quit
	case name == "ctrl+n":
		return s.open("")
	case name == "ctrl+o":
		return s.pickConversation()
	case name == "ctrl+p":
		return s.pickModel()
	case s.scroll(name):
	default:
		s.input, cmd = s.input.Update(k)
	}
	return cmd
}

// The limits of a draft. Past them each key would lag, and the editor would drop lines.
const maxDraftLines, maxDraftBytes = 2000, 256 << 10

func (s *screen) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	switch {
	case s.picker != nil:
	case s.input.LineCount()+strings.Count(text, "\n") > maxDraftLines || len(s.input.Value())+len(text) > maxDraftBytes:
		s.report(envelope.Invalid.New("input.too_large", "nothing was pasted, since a draft holds 2,000 lines or 256 KiB; pipe longer text into `mosaic chat`"))
	default:
		s.input, _ = s.input.Update(tea.PasteMsg{Content: text})
	}
}

// scroll takes the arrows, which a mouse wheel sends too, unless they have a draft to move in.
func (s *screen) scroll(name string) bool {
	page := max(s.bodyHeight()-1, 1)
	steps := map[string]int{"pgup": page, "pgdown": -page}
	if s.input.Height() == 1 {
		steps["up"], steps["down"] = 1, -1
	}
	s.back += steps[name]
	return steps[name] != 0
}

func (s *screen) pressInPicker(k tea.KeyPressMsg) tea.Cmd {
	if name := k.String(); name == "esc" || name == "ctrl+c" {
		s.picker = nil
	} else if chosen := s.picker.press(k, s.bodyHeight()); chosen != nil {
		s.picker = nil
		return chosen.pick()
	}
	return nil
}
