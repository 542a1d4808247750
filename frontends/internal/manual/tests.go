package manual

import (
	"io/fs"
	"path"
	"regexp"
	"strings"
)

// DeclaredTests returns the project's tests as a page names them: the last folder of the package, a dot, and the function.
func DeclaredTests(root fs.FS) (map[string]bool, error) {
	declared, declaration := map[string]bool{}, regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
	return declared, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".build" {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(root, name)
		for _, match := range declaration.FindAllSubmatch(source, -1) {
			declared[path.Base(path.Dir(name))+"."+string(match[1])] = true
		}
		return err
	})
}
