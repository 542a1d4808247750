// Package manual reads README.md and docs/*.md, so that tests can hold them to the product.
// The tests here check every sample, command, name and link, and those in frontends/e2e run
// the shell blocks. docs/architecture.md says how to mark a block.
package manual

import (
	"bytes"
	"io/fs"
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// Page is one Markdown file.
type Page struct {
	// Path leads from the root of the repository.
	Path   string
	Blocks []Block
	// Spans holds the code within sentences and tables.
	Spans []string
	Links []string
	// Anchors holds what a link may name after its #.
	Anchors []string
}

// Block is a block of code. Its fence reads "LANGUAGE [KIND [FILE]]"; an indented one has no language.
type Block struct {
	Language, Kind string
	// File is where the page's commands expect this text.
	File string
	Text string
	Line int
	// NotRun is the reason in a comment "<!-- not run: REASON -->" just above the block.
	NotRun string
}

// Runs reports whether the block is a script that the end-to-end tests run.
func (b Block) Runs() bool { return b.Language == "sh" && b.NotRun == "" }

// IsOutput reports whether the block shows lines that the script before it prints.
func (b Block) IsOutput() bool { return b.Language == "text" && b.Kind == "output" }

// Load reads the pages that people write, which leaves out the generated reference.
func Load(root fs.FS) (pages []Page, err error) {
	paths, err := fs.Glob(root, "docs/*.md")
	for _, path := range append(paths, "README.md") {
		source, err := fs.ReadFile(root, path)
		if err != nil {
			return nil, err
		}
		pages = append(pages, Parse(path, source))
	}
	return pages, err
}

// Parse reads one page.
func Parse(path string, source []byte) Page {
	page := Page{Path: path}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			page.add(node, source)
		}
		return ast.WalkContinue, nil
	})
	return page
}

func (p *Page) add(node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.FencedCodeBlock, *ast.CodeBlock:
		p.Blocks = append(p.Blocks, blockOf(n, source))
	case *ast.CodeSpan:
		p.Spans = append(p.Spans, strings.ReplaceAll(textOf(n, source), "\n", " "))
	case *ast.Link:
		p.Links = append(p.Links, string(n.Destination))
	case *ast.Image:
		p.Links = append(p.Links, string(n.Destination))
	case *ast.Heading:
		p.Anchors = append(p.Anchors, strings.Map(anchorRune, textOf(n, source)))
	}
}

func blockOf(node ast.Node, source []byte) Block {
	b := Block{Text: string(node.Lines().Value(source))}
	if node.Lines().Len() > 0 {
		b.Line = bytes.Count(source[:node.Lines().At(0).Start], []byte("\n"))
	}
	if fenced, ok := node.(*ast.FencedCodeBlock); ok && fenced.Info != nil {
		words := append(strings.Fields(string(fenced.Info.Value(source))), "", "", "")
		b.Language, b.Kind, b.File = words[0], words[1], words[2]
	}
	if above, ok := node.PreviousSibling().(*ast.HTMLBlock); ok {
		if reason, ok := strings.CutPrefix(string(above.Lines().Value(source)), "<!-- not run:"); ok {
			b.NotRun = strings.Trim(reason, " ->\n")
		}
	}
	return b
}

func textOf(node ast.Node, source []byte) (words string) {
	if leaf, ok := node.(*ast.Text); ok {
		return string(leaf.Value(source))
	}
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		words += textOf(child, source)
	}
	return words
}

// anchorRune spells a heading as forges do in a link.
func anchorRune(r rune) rune {
	switch {
	case r == ' ':
		return '-'
	case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
		return unicode.ToLower(r)
	}
	return -1
}
