package cli

import (
	"bytes"
	"slices"
	"strings"
)

const (
	gap = 2
	// narrowest is the least that a flexible column is squeezed to before others give way.
	narrowest = 14
)

// table is rows of inert cells under a header.
type table struct {
	header []string
	flex   []bool
	rows   [][]string
}

// widths returns each column's width, or 0 for a column that does not fit the screen.
func (t table) widths(s screen) []int {
	widths := make([]int, len(t.flex))
	for _, row := range append([][]string{t.header}, t.rows...) {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell), 1)
		}
	}
	if s.width <= 0 {
		return widths
	}
	// Columns are dropped from the right until the rest fit with the flexible ones squeezed.
	for shown := len(widths); shown > 1; shown-- {
		fitted := slices.Clone(widths[:shown])
		if t.squeeze(fitted, s.width) {
			return append(fitted, make([]int, len(widths)-shown)...)
		}
	}
	return append([]int{min(widths[0], s.width)}, make([]int, len(widths)-1)...)
}

// squeeze narrows the widest flexible column, again and again, and reports whether that was enough.
func (t table) squeeze(widths []int, limit int) bool {
	excess := gap*(len(widths)-1) - limit
	for i, w := range widths {
		if t.flex[i] {
			widths[i] = min(w, limit)
		}
		excess += widths[i]
	}
	for ; excess > 0; excess-- {
		widest := -1
		for i, w := range widths {
			if t.flex[i] && w > narrowest && (widest < 0 || w >= widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return false
		}
		widths[widest]--
	}
	return true
}

func (t table) write(b *bytes.Buffer, s screen) {
	widths := t.widths(s)
	line := func(row []string, colour func(column int, cell string) string) {
		padding := 0
		for i, cell := range row {
			if widths[i] == 0 {
				break
			}
			if cell = shorten(cell, widths[i]); cell != "" {
				b.WriteString(strings.Repeat(" ", padding) + s.paint(colour(i, cell), cell))
				padding = 0
			}
			padding += widths[i] - width(cell) + gap
		}
		b.WriteByte('\n')
	}
	if t.header != nil {
		line(t.header, func(int, string) string { return bold })
	}
	for _, row := range t.rows {
		line(row, func(column int, cell string) string {
			if t.flex[column] {
				return ""
			}
			return tone(cell)
		})
	}
}
