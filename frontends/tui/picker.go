package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/mosaicstack/mosaic/frontends/cli"
)

// picker offers a list, which typing narrows.
type picker struct {
	title string
	// empty is shown while there are no choices.
	empty   string
	choices []choice
	filter  []rune
	at      int
}

type choice struct {
	label, detail string
	pick          func() tea.Cmd
}

// matches returns the choices that hold each word of the filter.
func (p *picker) matches() []choice {
	words := strings.Fields(strings.ToLower(string(p.filter)))
	return slices.DeleteFunc(slices.Clone(p.choices), func(c choice) bool {
		text := strings.ToLower(c.label + " " + c.detail)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// press handles a key, and returns the choice if it was Enter.
func (p *picker) press(key tea.KeyPressMsg, page int) *choice {
	matches := p.matches()
	step, moves := map[string]int{"up": -1, "down": 1, "pgup": -page, "pgdown": page}[key.String()]
	switch {
	case moves:
		p.at = max(min(p.at+step, len(matches)-1), 0)
	case key.Code == tea.KeyEnter && len(matches) > 0:
		return &matches[p.at]
	case key.Code == tea.KeyBackspace:
		p.filter, p.at = p.filter[:max(len(p.filter)-1, 0)], 0
	case key.Text != "":
		p.filter, p.at = append(p.filter, []rune(key.Text)...), 0
	}
	return nil
}

func (p *picker) lines(width, height int) []string {
	lines, matches := []string{paint(bold, p.title+": ") + cli.InertLine(string(p.filter)), ""}, p.matches()
	switch {
	case len(p.choices) == 0:
		return append(lines, wrap(paint(faint, cli.InertLine(p.empty)), width)...)
	case len(matches) == 0:
		return append(lines, paint(faint, "Nothing matches."))
	}
	for i := max(p.at-(height-len(lines))+1, 0); i < len(matches) && len(lines) < height; i++ {
		label := "  " + cli.InertLine(matches[i].label)
		if i == p.at {
			label = paint(with(accent, bold), "›"+label[1:])
		}
		lines = append(lines, spread(label, paint(faint, cli.InertLine(matches[i].detail)), width))
	}
	return lines
}
