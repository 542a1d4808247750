package web

import (
	"html/template"
	"net/url"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// maxMarkdown bounds the parser's work, which for some texts grows faster than they do. A longer one is shown as it is.
const maxMarkdown = 32 << 10

// converter has no parser for HTML, so a tag is text like any other.
var converter = sync.OnceValue(func() goldmark.Markdown {
	blocks := without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())
	inlines := without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...), parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.Linkify, extension.Strikethrough, extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(safeLinks{}, 0))),
	)
})

func without(parsers []util.PrioritizedValue, unwanted any) (kept []util.PrioritizedValue) {
	for _, p := range parsers {
		if p.Value != unwanted {
			kept = append(kept, p)
		}
	}
	return kept
}

// markdown renders text that anyone may have written. It loads nothing, and runs nothing.
func markdown(text string) template.HTML {
	var out strings.Builder
	if len(text) > maxMarkdown || converter().Convert([]byte(text), &out) != nil {
		return template.HTML("<pre>" + template.HTMLEscapeString(text) + "</pre>")
	}
	return template.HTML(out.String())
}

// safeLinks renders links to the web and to mail alone, and an image as a link to it.
type safeLinks struct{}

func (safeLinks) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var destination []byte
	var label string
	switch n := node.(type) {
	case *ast.Link:
		destination = n.Destination
	case *ast.Image:
		destination, label = n.Destination, "Image: "
	case *ast.AutoLink:
		destination, label = n.URL(source), string(n.Label(source))
	}
	open, end := "<span>", "</span>"
	if u, err := url.Parse(string(util.URLEscape(destination, true))); err == nil && (u.Scheme == "https" || u.Scheme == "http" || u.Scheme == "mailto") {
		address := template.HTMLEscapeString(u.String())
		open, end = `<a href="`+address+`" title="`+address+`" rel="noopener noreferrer nofollow">`, "</a>"
	}
	if entering {
		end = open + template.HTMLEscapeString(label)
	}
	_, err := w.WriteString(end)
	return ast.WalkContinue, err
}
