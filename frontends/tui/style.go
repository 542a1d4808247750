package tui

import (
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/mosaicstack/mosaic/frontends/cli"
)

// The styles use only the terminal's own palette, so they suit a light and a dark one.
var (
	plain  = ansi.Style{}
	bold   = plain.Bold()
	faint  = plain.Faint()
	accent = plain.ForegroundColor(ansi.Cyan)
	red    = plain.ForegroundColor(ansi.Red)
	green  = plain.ForegroundColor(ansi.Green)
	yellow = plain.ForegroundColor(ansi.Yellow)
)

// with joins styles, and does not repeat one however deep emphasis is nested.
func with(style, more ansi.Style) ansi.Style {
	if len(more) == 1 && slices.Contains(style, more[0]) {
		return style
	}
	return slices.Concat(style, more)
}

// paint styles text that is already inert.
func paint(style ansi.Style, text string) string {
	if text == "" {
		return ""
	}
	return style.Styled(text)
}

// inert makes text from outside safe to show, and its width known.
func inert(text string) string {
	return strings.ReplaceAll(cli.InertText(strings.ToValidUTF8(text, "\uFFFD")), "\t", "    ")
}

// wrap breaks styled text into lines, each of which carries its own styles.
func wrap(text string, width int) []string {
	var wrapped strings.Builder
	w, width := lipgloss.NewWrapWriter(&wrapped), max(width, 1)
	_, _ = io.WriteString(w, ansi.Hardwrap(ansi.Wrap(text, width, ""), width, true)) // Wrap alone lets a last hyphen pass the edge
	_ = w.Close()
	return strings.Split(wrapped.String(), "\n")
}

func shorten(line string, width int) string { return ansi.Truncate(line, width, "…") }

// indent puts first before the first line, and rest before each other.
func indent(lines []string, first, rest string) []string {
	for i := range lines {
		lines[i], first = first+lines[i], rest
	}
	return lines
}

// spread puts right at the end of a line, and shortens left to make room for it.
func spread(left, right string, width int) string {
	right = shorten(right, width/2)
	left = shorten(left, width-ansi.StringWidth(right)-1)
	return left + strings.Repeat(" ", max(width-ansi.StringWidth(left+right), 0)) + right
}
