package tui

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
)

const (
	// narrowest is the width below which lists and quotes are indented no further.
	narrowest = 12
	// maxMarkdown is the longest text that is parsed, which can take time by the square of its length.
	maxMarkdown = 32 << 10
)

var parser = goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList)).Parser()

// source is Markdown, into which its nodes point.
type source []byte

// markdown draws a model's text. It hides nothing: HTML and the target of a link are shown as text.
func markdown(content string, width int) []string {
	s := source(strings.ReplaceAll(content, "\r\n", "\n"))
	if len(s) > maxMarkdown {
		return strings.Split(ansi.Hardwrap(inert(string(s)), max(width, 1), true), "\n")
	}
	return s.blocks(parser.Parse(text.NewReader(s)), width)
}

// blocks draws a node's children, with an empty line between them outside a tight list.
func (s source) blocks(parent ast.Node, width int) (lines []string) {
	list, inList := parent.Parent().(*ast.List)
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if len(lines) > 0 && (!inList || !list.IsTight) {
			lines = append(lines, "")
		}
		lines = append(lines, s.block(n, width)...)
	}
	return lines
}

func (s source) block(node ast.Node, width int) []string {
	switch n := node.(type) {
	case *ast.Heading:
		return wrap(s.inlines(n, with(accent, bold)), width)
	case *ast.Paragraph, *ast.TextBlock:
		return wrap(s.inlines(n, plain), width)
	case *ast.List:
		return s.list(n, width)
	case *ast.Blockquote:
		return s.nested(n, width, paint(faint, "│ "), paint(faint, "│ "))
	case *ast.ThematicBreak:
		return []string{paint(faint, strings.Repeat("─", width))}
	case *gfm.Table:
		return s.table(n, width)
	case *ast.HTMLBlock:
		if n.HasClosure() {
			return code(string(n.Lines().Value(s))+string(n.ClosureLine.Value(s)), width)
		}
	}
	return code(string(node.Lines().Value(s)), width)
}

func (s source) nested(n ast.Node, width int, first, rest string) []string {
	if width-ansi.StringWidth(first) < narrowest {
		return s.blocks(n, width)
	}
	lines := s.blocks(n, width-ansi.StringWidth(first))
	if len(lines) == 0 {
		return []string{first}
	}
	return indent(lines, first, rest)
}

func (s source) list(n *ast.List, width int) (lines []string) {
	for item, number := n.FirstChild(), n.Start; item != nil; item, number = item.NextSibling(), number+1 {
		if len(lines) > 0 && !n.IsTight {
			lines = append(lines, "")
		}
		mark := "• "
		if n.IsOrdered() {
			mark = fmt.Sprintf("%d. ", number)
		}
		lines = append(lines, s.nested(item, width, mark, strings.Repeat(" ", ansi.StringWidth(mark)))...)
	}
	return lines
}

// code keeps every space, and breaks a long line at the edge.
func code(content string, width int) (lines []string) {
	for line := range strings.SplitSeq(ansi.Hardwrap(inert(strings.TrimRight(content, "\n")), max(width-2, 1), true), "\n") {
		lines = append(lines, "  "+paint(accent, line))
	}
	return lines
}

// table draws a grid or, where that does not fit, each row as lines of heading and value.
func (s source) table(n *gfm.Table, width int) (lines []string) {
	var rows [][]string
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		cells, style := []string{}, plain
		if len(rows) == 0 {
			style = bold
		}
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			cells = append(cells, s.inlines(cell, style))
		}
		rows = append(rows, cells)
	}
	padded := func(int, int) lipgloss.Style { return lipgloss.NewStyle().Padding(0, 1) }
	grid := table.New().Headers(rows[0]...).Rows(rows[1:]...).StyleFunc(padded).BorderStyle(lipgloss.NewStyle().Faint(true)).String()
	if lipgloss.Width(grid) <= width {
		return strings.Split(grid, "\n")
	}
	if len(rows) == 1 {
		return wrap(strings.Join(rows[0], ", "), width)
	}
	for _, row := range rows[1:] {
		for i := range min(len(row), len(rows[0])) {
			lines = append(lines, wrap(rows[0][i]+": "+row[i], width)...)
		}
		lines = append(lines, "")
	}
	return lines[:len(lines)-1]
}
