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

func TestOnlyTheRegistryNamesAPathInTheHome(t *testing.T) {
	named := regexp.MustCompile(`(\.Home|\.(Config|State)Dir\(\))( ?\+ ?"/|, ")[\w./-]+"`)
	is.New(t).NoErr(fs.WalkDir(project, ".", func(name string, _ fs.DirEntry, err error) error {
		if fits(".build registry *test frontends/bench frontends/internal/cases", name) {
			return fs.SkipDir
		}
		if err != nil || !fits("*.go", name) || fits("*_test.go", name) {
			return err
		}
		source, err := fs.ReadFile(project, name)
		if found := named.Find(source); found != nil {
			t.Errorf("%s has %s; make that path a method of registry.Host", name, found)
		}
		return err
	}))
}

func TestTheProjectHasRailsOfItsOwn(t *testing.T) {
	file, err := rails.Load(project)
	is.New(t).NoErr(err)
	for _, name := range []string{"format", "type", "lint"} {
		is.New(t).True(slices.ContainsFunc(file.Rails, func(r rails.Rail) bool { return r.Name == name }))
	}
}
