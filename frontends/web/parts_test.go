package web

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"
	"golang.org/x/net/html"

	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/policy"
)

func FuzzMarkdownLoadsAndRunsNothing(f *testing.F) {
	for _, seed := range []string{
		"<script>alert(1)</script>", "a <img src=x onerror=alert(1)>", "![x](https://example.test/x.png)", "[x](javascript:alert(1))", "[x](JAVA&#x53;CRIPT:a)",
		"<javascript:alert(1)>", "[x](/sign-out)", "[x]: data:text/html,a\n\n[x] ![x]", `[x](https://example.test/"onclick="a 't"itle')`, "```\"><b>\nx\n```", "|a|\n|-:|\n|b|",
	} {
		f.Add(seed)
	}
	elements := strings.Fields("html head body p br hr a span em strong del code pre blockquote ul ol li h1 h2 h3 h4 h5 h6 table thead tbody tr th td")
	link := regexp.MustCompile(`^(https?|mailto):`)
	f.Fuzz(func(t *testing.T, text string) {
		document, err := html.Parse(strings.NewReader(string(markdown(text))))
		if err != nil {
			t.Skip("it is nested too deeply to be checked")
		}
		for node := range document.Descendants() {
			is.New(t).True(node.Type != html.ElementNode || slices.Contains(elements, node.Data))
			for _, a := range node.Attr {
				is.New(t).True(slices.Contains([]string{"title", "rel", "align", "start", "class"}, a.Key) || a.Key == "href" && link.MatchString(a.Val))
			}
		}
	})
}

func TestMarkdownKeepsTagsAsTextAndImagesAsLinks(t *testing.T) {
	is.New(t).Equal(string(markdown("<div>**a**</div> ![b](https://example.test/c)")),
		`<p>&lt;div&gt;<strong>a</strong>&lt;/div&gt; <a href="https://example.test/c" title="https://example.test/c" rel="noopener noreferrer nofollow">Image: b</a></p>`+"\n")
}

func FuzzDiffDropsNoChangedLine(f *testing.F) {
	f.Add("+++ looks like a name\n--- so does this\n index\n")
	f.Fuzz(func(t *testing.T, text string) {
		var added []string
		for line := range strings.Lines(exact(text)) {
			added = append(added, "+"+strings.TrimSuffix(line, "\n"))
		}
		parseDiff(text) // whatever it is given
		files := parseDiff("diff --git a/x y b/x y\nindex 1..2\n--- a/x y\n+++ b/x y\n@@ -0,0 +1 @@\n" + strings.Join(added, "\n"))
		is.New(t).Equal(fmt.Sprint(len(files), files[0].Name, files[0].Added), fmt.Sprint(1, "x y", len(added)))
	})
}

func TestEachTaskIsDrawnApartAndRightOfWhatItNeeds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		tasks := make([]brain.Summary, 1+random.IntN(30))
		for i := range tasks {
			tasks[i] = brain.Summary{ID: fmt.Sprint(i), DependsOn: []string{"not on the board"}}
			for range min(i, random.IntN(3)) {
				tasks[i].DependsOn = append(tasks[i].DependsOn, fmt.Sprint(random.IntN(i)))
			}
		}
		g, places := layOut(tasks), map[[2]int]bool{}
		for _, n := range g.Nodes {
			places[[2]int{n.X, n.Y}] = true
			is.New(t).Equal(len(n.needs), len(n.DependsOn)-1)
			is.New(t).True(n.X < g.Width && n.Y < g.Height && !slices.ContainsFunc(n.needs, func(need *node) bool { return need.X >= n.X }))
		}
		is.New(t).Equal(len(places), len(tasks))
	}
}

func TestNoCellStartsAFormula(t *testing.T) {
	for cell, want := range map[string]string{"=1+1": "'=1+1", "\t+1": "'\t+1", "-1": "'-1", "@a": "'@a", "a=1": "a=1", "": ""} {
		is.New(t).Equal(inert(cell), want)
	}
}

func TestThePolicyInTheEditorIsTheOneInForce(t *testing.T) {
	shown := policies.Shown{Document: policy.Packaged()}
	var edited policy.Document
	is.New(t).NoErr(json.Unmarshal([]byte(policyText(shown)), &edited))
	is.New(t).Equal(edited, shown.Document)
	is.New(t).True(strings.Contains(policyText(shown), `"lanes": ["implementer", "orchestrator"]`))
}

func TestExactSpellsOutWhatLeavesNoMark(t *testing.T) {
	for text, want := range map[string]string{
		"a\U000E0100b":       "a⟨U+E0100⟩b",
		"a\u3164=1":          "a⟨U+3164⟩=1",
		"a\uFE0F":            "a⟨U+FE0F⟩",
		"\u2714\uFE0F\uFE0F": "\u2714\uFE0F⟨U+FE0F⟩",
		"e\u0301\t日本\n":      "e\u0301\t日本\n",
	} {
		is.New(t).Equal(exact(text), want)
	}
}
