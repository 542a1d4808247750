package tui

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/matryer/is"
)

func TestMarkdown(t *testing.T) {
	for content, want := range map[string]string{
		"# Title\r\nSome **bold** text":          "Title\n\nSome bold text",
		"A Vec<T> and `a\\.b &amp;` &amp; \\*":   "A Vec<T> and a\\.b\n&amp; & *",
		"3. one two three four five\n4. - [x] b": "3. one two three\n   four five\n4. • [x] b",
		"> quoted\n\n```go\n\tif x {":            "│ quoted\n\n      if x {",
		"[here](http://a.b)":                     "here (http://a.b)",
		"<!-- not\nhidden -->":                   "  <!-- not\n  hidden -->",
		"&#27;[31m \x1b]0;x\a":                   `\u001b[31m` + "\n" + `\u001b]0;x\u0007`,
		"a|b\n-|-\n1|2":                          "┌───┬───┐\n│ a │ b │\n├───┼───┤\n│ 1 │ 2 │\n└───┴───┘",
		"a|b\n-|-\nfar too wide|for a grid":      "a: far too wide\nb: for a grid",
	} {
		is.New(t).Equal(ansi.Strip(strings.Join(markdown(content, 20), "\n")), want)
	}
}

// ownStyles matches the few styles that the package uses. The tests' text asks for others.
var ownStyles = regexp.MustCompile(`\x1b\[((1|2|3|4|9|36);?)*m`)

func checkInert(t *testing.T, content string) {
	for _, line := range markdown(content, 24) {
		if !utf8.ValidString(line) || strings.ContainsFunc(ownStyles.ReplaceAllString(line, ""), func(c rune) bool { return unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c) }) {
			t.Fatalf("%q gives %q", content, line)
		}
	}
}

func TestNoTextReachesTheTerminalOrPassesItsEdge(t *testing.T) {
	pieces := []string{
		"\x1b[8m", "\x1b]52;c;eA==\a", "\u009b2J", "\x9b", "&#27;[5m", "&#x1b;c", "&#x202e;", "\r", "\t", "\n", "\n\n", "`", "```", "**", "> ", "- ", "1. ", "# ",
		"[a](", "![a](", ")", "<a ", ">", "<http://a", "a|b\n-|-\n", "|", "界界界界界界界", "word ",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var content string
		for range 10 {
			content += pieces[random.IntN(len(pieces))]
		}
		checkInert(t, content)
		for _, line := range markdown(content, 24) {
			if ansi.StringWidth(strings.TrimRight(ansi.Strip(line), " ")) > 24 {
				t.Fatalf("%q gives the wide line %q", content, line)
			}
		}
	}
}

func TestALongTextIsShownAsItIs(t *testing.T) {
	is := is.New(t)
	text := "# Title\n\x1b[8m" + strings.Repeat("a", maxMarkdown-12)
	is.Equal(ansi.Strip(markdown(text, 80)[0]), "Title")
	is.Equal(markdown(text+"a", 80)[0], "# Title")
	checkInert(t, text+"a")
}

func FuzzMarkdown(f *testing.F) {
	f.Add("# a\n- [b](&#27;) `c`\n\na|b\n-|-\n\x1b[8m|<i>")
	f.Fuzz(checkInert)
}
