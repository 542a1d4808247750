package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mosaicstack/mosaic/frontends/cli"
)

const welcome = "Ask anything. The agent calls mosaic's capabilities with your rights, and each call is shown with its verdict.\n\n" +
	"- `Enter` sends, `Ctrl+J` adds a line\n- `Ctrl+O` opens a conversation\n- `Ctrl+N` starts a new one\n- `Ctrl+P` picks the model\n" +
	"- `Esc` stops a reply\n- `PgUp` and `PgDn` scroll\n- `Ctrl+C` leaves"

// chrome counts the lines around the body and the draft: the heading, two rules and the keys.
const chrome = 4

func (s *screen) bodyHeight() int { return max(s.height-chrome-s.input.Height(), 1) }

// View implements tea.Model.
func (s *screen) View() tea.View {
	if s.visit == nil { // before Init
		return tea.View{AltScreen: true}
	}
	body, rule := s.visibleBody(), paint(faint, strings.Repeat("─", s.width))
	lines := slices.Concat([]string{s.heading(), rule}, body, make([]string, s.bodyHeight()-len(body)), []string{s.status(rule), s.input.View(), s.keys()})
	view := tea.NewView(strings.Join(lines, "\n"))
	if view.AltScreen = true; s.picker == nil {
		view.Cursor = s.input.Cursor()
		view.Cursor.Y += s.bodyHeight() + chrome - 1
	}
	return view
}

func (s *screen) heading() string {
	model := cmp.Or(strings.TrimSpace(s.to.Provider+" "+s.to.ModelID), strings.TrimSpace(s.about.Provider+" "+s.about.Model), "default model")
	return spread(paint(bold, cli.InertLine(cmp.Or(s.about.Title, "New conversation"))), paint(faint, cli.InertLine(model)), s.width)
}

func (s *screen) visibleBody() []string {
	height, lines := s.bodyHeight(), s.body
	switch {
	case s.picker != nil:
		lines = s.picker.lines(s.width, height)
	case len(lines) == 0 && !s.loading:
		lines = markdown(welcome, s.width)
	default:
		lines = lines[max(len(lines)-s.back-height, 0):]
	}
	return lines[:min(len(lines), height)]
}

// status writes what is going on into a rule.
func (s *screen) status(rule string) string {
	var words []string
	switch {
	case s.lost:
		words = append(words, "reconnecting…")
	case s.stopping:
		words = append(words, "stopping…")
	case s.replying:
		words = append(words, "answering…")
	case s.loading:
		words = append(words, "loading…")
	}
	if s.back > 0 && s.picker == nil {
		words = append(words, fmt.Sprintf("↓ %d more", s.back))
	}
	if len(words) == 0 {
		return rule
	}
	return ansi.Truncate(paint(faint, "── ")+paint(yellow, strings.Join(words, " "))+" "+rule, s.width, "")
}

// keys names as many keys as fit, the most needed first.
func (s *screen) keys() string {
	keys := []string{"enter send", "^J new line", "^O chats", "^P model", "^N new", "^C quit"}
	if s.picker != nil {
		keys = []string{"enter pick", "esc back", "↑↓ move", "type to filter"}
	} else if s.replying {
		keys[0], keys = "esc stop", keys[:len(keys)-1]
	}
	for len(keys) > 1 && ansi.StringWidth(strings.Join(keys, " · ")) > s.width {
		keys = keys[:len(keys)-1]
	}
	return paint(faint, strings.Join(keys, " · "))
}
