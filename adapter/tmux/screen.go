package tmux

import (
	"strings"
	"unicode"
)

// screen is what a pane shows, with its cursor.
type screen struct {
	rows [][]cell
	x, y int
}

type cell struct {
	r rune
	style
}

type style struct{ dim, inverse bool }

// parseScreen reads the output of capture-pane -e, in which a style carries over from
// one row to the next.
func parseScreen(text string, x, y int) screen {
	s := screen{x: max(x, 0), y: max(y, 0)}
	var current style
	for line := range strings.SplitSeq(text, "\n") {
		var row []cell
		for line != "" {
			plain, sequence, _ := strings.Cut(line, "\x1b")
			for _, r := range plain {
				for r == '\t' && len(row)%8 != 7 { // from 3.6, tmux prints a tab for the columns that it skipped
					row = append(row, cell{' ', current})
				}
				if unicode.IsSpace(r) {
					r = ' '
				}
				if !unicode.IsControl(r) {
					row = append(row, cell{r, current})
				}
			}
			line = current.consume(sequence)
		}
		s.rows = append(s.rows, row)
	}
	return s
}

// consume applies the escape sequence that text starts with, and returns the rest.
func (s *style) consume(text string) string {
	if strings.HasPrefix(text, "]") { // a hyperlink
		_, rest, _ := strings.Cut(text, "\x1b\\")
		return rest
	}
	parameters, rest, _ := strings.Cut(strings.TrimPrefix(text, "["), "m")
	codes := strings.Split(parameters, ";")
	for i := 0; i < len(codes) && text != ""; i++ {
		switch code := codes[i]; code {
		case "", "0":
			*s = style{}
		case "2", "22":
			s.dim = code == "2"
		case "7", "27":
			s.inverse = code == "7"
		case "38", "48", "58": // a colour, whose numbers are no codes
			if i += 2; i-1 < len(codes) && codes[i-1] == "2" {
				i += 2
			}
		}
	}
	return rest
}

// text returns the rows from one index up to another, without trailing space.
func (s screen) text(from, to int) string {
	var b strings.Builder
	for y := max(from, 0); y < min(to, len(s.rows)); y++ {
		b.WriteString(strings.TrimRight(spell(s.rows[y]), " ") + "\n")
	}
	return strings.TrimRight(b.String(), "\n")
}

// cursorRow returns the row of the cursor, split there.
func (s screen) cursorRow() (before string, after []cell) {
	var row []cell
	if s.y < len(s.rows) {
		row = s.rows[s.y]
	}
	cut := min(s.x, len(row))
	return spell(row[:cut]) + strings.Repeat(" ", s.x-cut), row[cut:]
}

// untyped reports whether cells hold nothing that someone typed. Agents draw their hints
// dim, and some draw their own cursor over a hint's first letter.
func untyped(cells []cell) bool {
	for i, c := range cells {
		if hint := c.dim || i == 0 && c.inverse && len(cells) > 1 && cells[1].dim; !hint && !isFiller(c.r) {
			return false
		}
	}
	return true
}

// isFiller reports whether r is space, or the side of a box.
func isFiller(r rune) bool { return r == ' ' || r == '\n' || r == '│' }

// squeeze drops what wrapping adds to a text or takes from it.
func squeeze(text string) string { return strings.Join(strings.FieldsFunc(text, isFiller), "") }

func spell(cells []cell) string {
	runes := make([]rune, len(cells))
	for i, c := range cells {
		runes[i] = c.r
	}
	return string(runes)
}
