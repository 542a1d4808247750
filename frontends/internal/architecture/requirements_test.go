package architecture

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/rails"
)

var project = os.DirFS("../../..")

// declaredTests returns every test as the last folder of its package, a dot, and its name.
func declaredTests(t *testing.T) map[string]bool {
	declared, declaration := map[string]bool{}, regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	is.New(t).NoErr(fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".build" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(project, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			declared[path.Base(path.Dir(name))+"."+string(match[1])] = true
		}
		return err
	}))
	return declared
}

func TestEveryTestThatTheRequirementsNameExists(t *testing.T) {
	page, err := fs.ReadFile(project, "docs/requirements.md")
	is.New(t).NoErr(err)
	declared, named := declaredTests(t), regexp.MustCompile(`[\w.]*\b(Test|Fuzz)[A-Z]\w*`).FindAllString(string(page), -1)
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
