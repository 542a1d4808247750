package architecture

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/rails"
	"github.com/mosaicstack/mosaic/frontends/internal/manual"
)

var project = os.DirFS("../../..")

func TestEveryTestThatTheRequirementsNameExists(t *testing.T) {
	page, err := fs.ReadFile(project, "docs/requirements.md")
	is.New(t).NoErr(err)
	declared, err := manual.DeclaredTests(project)
	is.New(t).NoErr(err)
	named := regexp.MustCompile(`[\w.]*\b(Test|Fuzz)[A-Z]\w*`).FindAllString(string(page), -1)
	is.New(t).True(len(named) > 100)
	for _, name := range named {
		if !declared[name] {
			t.Errorf("docs/requirements.md names %s, which does not exist; name the test that shows it now", name)
		}
	}
}

func TestTheProjectHasRailsOfItsOwn(t *testing.T) {
	file, err := rails.Load(project)
	is.New(t).NoErr(err)
	for _, name := range []string{"format", "type", "lint"} {
		is.New(t).True(slices.ContainsFunc(file.Rails, func(r rails.Rail) bool { return r.Name == name }))
	}
}
