package cli

import (
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

func terminalOf[Stream any](stream Stream) (fd int, isTerminal bool) {
	file, ok := any(stream).(*os.File)
	if !ok {
		return 0, false
	}
	fd = int(file.Fd())
	return fd, term.IsTerminal(fd)
}

// screen is what a stream can show. Its zero value is a pipe: no colour, no width.
type screen struct {
	terminal, colour bool
	width            int
}

func screenOf[Stream any](stream Stream, getenv func(string) string) screen {
	fd, isTerminal := terminalOf(stream)
	if !isTerminal {
		return screen{}
	}
	width, _, _ := term.GetSize(fd)
	return screen{terminal: true, width: width, colour: getenv("NO_COLOR") == "" && getenv("TERM") != "dumb"}
}

// The SGR codes in use.
const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (s screen) paint(code, text string) string {
	if !s.colour || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// tone returns the colour of a word that names a state.
func tone(word string) string {
	switch word {
	case "open", "ok", "succeeded", "success", "delivered", "acknowledged":
		return green
	case "warning", "uncertain", "pending", "queued", "unconfirmed", "unavailable":
		return yellow
	case "problem", "failed", "failure", "denied", "invalid":
		return red
	}
	return ""
}

// acts reports whether a terminal would obey c instead of showing it.
func acts(c rune) bool {
	return unicode.IsControl(c) && c != '\n' && c != '\t' || unicode.Is(unicode.Bidi_Control, c) || c == '\u2028' || c == '\u2029'
}

// escape writes each character that acts as a JSON escape.
func escape(text string) string {
	if !strings.ContainsFunc(text, acts) {
		return text
	}
	var b strings.Builder
	for _, c := range text {
		if acts(c) {
			fmt.Fprintf(&b, `\u%04x`, c)
		} else {
			b.WriteRune(c)
		}
	}
	return b.String()
}

// inertText makes a provider's text safe to show, and keeps its lines.
func inertText(text string) string { return escape(strings.ReplaceAll(text, "\r\n", "\n")) }

var oneLine = strings.NewReplacer("\n", " ", "\t", " ")

// inertLine is inertText on one line, so that text cannot forge a row.
func inertLine(text string) string { return oneLine.Replace(inertText(text)) }

func width(text string) int {
	for i := range len(text) {
		if text[i] > unicode.MaxASCII {
			return uniseg.StringWidth(text)
		}
	}
	return len(text)
}

// shorten cuts text to at most limit columns, between whole characters.
func shorten(text string, limit int) string {
	if width(text) <= limit {
		return text
	}
	end, used := 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next() && used+characters.Width() < limit; {
		_, end = characters.Positions()
		used += characters.Width()
	}
	return text[:end] + "…"
}

// wrap breaks our own prose into lines of at most limit columns.
func wrap(text string, limit int) (lines []string) {
	line := ""
	for word := range strings.FieldsSeq(text) {
		if line != "" && width(line)+1+width(word) > limit {
			lines, line = append(lines, line), ""
		}
		line = strings.TrimLeft(line+" "+word, " ")
	}
	return append(lines, line)
}
