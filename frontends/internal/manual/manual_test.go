package manual_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/frontends/internal/manual"
)

var root = os.DirFS("../../..")

func TestTheManualIsTrue(t *testing.T) {
	pages, err := manual.Load(root)
	is.New(t).NoErr(err)
	for _, page := range pages {
		for _, problem := range problemsOf(t, page) {
			t.Errorf("%s: %v", page.Path, problem)
		}
	}
}

func TestEachKindOfMistakeIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"    mosaic doctor":                                   "neither run nor checked",
		"~~~json\n{}\n~~~":                                    "neither run nor checked",
		"~~~text output\nok\n~~~":                             "follows no script",
		"<!-- not run: x -->\n~~~sh\nls\n~~~":                 "neither run nor checked",
		"~~~sh\nsudo reboot\n~~~":                             "not run:",
		"<!-- not run: x -->\n~~~sh\nmake nothing\n~~~":       "no target",
		"~~~sh\nmosaic git issue view\n~~~":                   "is missing",
		"~~~sh\nmosaic git issue list --limit some\n~~~":      "whole number",
		"~~~sh\nx=$(mosaic seat run a -- mosaic docter)\n~~~": "no command",
		"~~~go examples/embed/main.go\nmosaic.Start()\n~~~":   "is not in",
		"~~~sh\nmosaicd serve --stat x\n~~~":                  "mosaicd refuses",
		"~~~text diagram\nadapter/nothing\n~~~":               "adapter/nothing",
		"`mosaic git issue list --lable x`":                   "no flag",
		"`git pr marge`":                                      "no command",
		"`--no-such-flag`":                                    "no command has",
		"`pr.no_such_code`":                                   "nowhere in the source",
		"[x](nothing.md)":                                     "nothing.md",
		"[x](guide.md#nothing)":                               "no such heading",
	} {
		if got := fmt.Sprint(problemsOf(t, manual.Parse("docs/guide.md", []byte(text)))); !strings.Contains(got, want) {
			t.Errorf("%s\nwant %q in %s", text, want, got)
		}
	}
	for kind, parse := range parsers {
		if parse(t, `{"schemaVersion": 1, "noSuchKey": 1}`) == nil {
			t.Errorf("the parser of %s accepts anything", kind)
		}
	}
}

func problemsOf(t *testing.T, page manual.Page) (problems []error) {
	for i, block := range page.Blocks {
		err := checkBlock(t, block)
		if block.IsOutput() && (i == 0 || !page.Blocks[i-1].Runs()) {
			err = errors.New("this output follows no script that is run")
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("line %d: %w", block.Line, err))
		}
	}
	for _, span := range page.Spans {
		problems = append(problems, checkSpan(t, span))
	}
	for _, link := range page.Links {
		problems = append(problems, checkLink(page, link))
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

var errUnchecked = errors.New("this block is neither run nor checked; docs/architecture.md says how to mark it")

func checkBlock(t *testing.T, b manual.Block) error {
	switch {
	case b.Language == "sh":
		return checkScript(t, b)
	case b.IsOutput(): // the end-to-end tests compare it
		return nil
	case b.Language == "text" && b.Kind == "diagram":
		return checkFolders(b.Text)
	case strings.Contains(b.Kind, "/"):
		return checkExcerpt(b.Kind, b.Text)
	case parsers[b.Kind] != nil:
		return parsers[b.Kind](t, b.Text)
	}
	return errUnchecked
}

// checkExcerpt finds a sample in a file that is compiled or tested. "// …" stands for what is left out.
func checkExcerpt(file, sample string) error {
	source, err := fs.ReadFile(root, file)
	if err != nil {
		return err
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	rest, found := squeeze(string(source)), false
	for part := range strings.SplitSeq(sample, "// …") {
		if _, rest, found = strings.Cut(rest, squeeze(part)); !found {
			return fmt.Errorf("this is not in %s: %s", file, part)
		}
	}
	return nil
}

func checkFolders(diagram string) (err error) {
	for _, folder := range regexp.MustCompile(`\w+/\w*`).FindAllString(diagram, -1) {
		_, missing := fs.Stat(root, path.Clean(folder))
		err = errors.Join(err, missing)
	}
	return err
}

func checkLink(page manual.Page, link string) error {
	if strings.Contains(link, "://") {
		return nil
	}
	file, anchor, _ := strings.Cut(link, "#")
	if file = path.Join(path.Dir(page.Path), file); link[0] == '#' {
		file = page.Path
	}
	if _, err := fs.Stat(root, file); err != nil || anchor == "" {
		return err
	}
	source, err := fs.ReadFile(root, file)
	if err == nil && !slices.Contains(manual.Parse(file, source).Anchors, anchor) {
		return fmt.Errorf("%s: no such heading", link)
	}
	return err
}
