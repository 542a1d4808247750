package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

func (s source) inlines(parent ast.Node, style ansi.Style) string {
	var out strings.Builder
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		out.WriteString(s.inline(n, style))
	}
	return out.String()
}

func (s source) inline(node ast.Node, style ansi.Style) string {
	switch n := node.(type) {
	case *ast.Text:
		return s.text(n, style)
	case *ast.CodeSpan:
		return s.inlines(n, with(style, accent))
	case *ast.Emphasis:
		if n.Level == 1 {
			return s.inlines(n, with(style, plain.Italic(true)))
		}
		return s.inlines(n, with(style, bold))
	case *gfm.Strikethrough:
		return s.inlines(n, with(style, plain.Strikethrough(true)))
	case *ast.Link:
		return s.link(n, n.Destination, style)
	case *ast.Image:
		return "image: " + s.link(n, n.Destination, style)
	case *ast.AutoLink:
		return paint(style, inert(string(n.Label(s))))
	case *ast.RawHTML:
		return paint(style, inert(string(n.Segments.Value(s))))
	case *gfm.TaskCheckBox:
		if n.IsChecked {
			return "[x] "
		}
		return "[ ] "
	}
	return s.inlines(node, style)
}

// text resolves entities before it makes them inert: "&#27;" is an escape character too.
func (s source) text(n *ast.Text, style ansi.Style) string {
	value := n.Segment.Value(s)
	if !n.IsRaw() {
		value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
	}
	if n.SoftLineBreak() || n.HardLineBreak() {
		return paint(style, inert(string(value))) + "\n"
	}
	return paint(style, inert(string(value)))
}

func (s source) link(n ast.Node, target []byte, style ansi.Style) string {
	label, url := s.inlines(n, with(style, plain.Underline(true))), inert(string(target))
	if ansi.Strip(label) == url {
		return label
	}
	return label + paint(faint, " ("+url+")")
}
