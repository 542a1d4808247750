package manual_test

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/frontends/app"
	"github.com/mosaicstack/mosaic/frontends/cli"
)

// foreign lists the flags and names in the manual that are other programs', or that the source puts together from parts.
var foreign = strings.Fields(`--atomic --tty --settings --skill --append-system-prompt env.vars pr.closed mosaicd.db.moved`)

// checkSpan checks code within a sentence, if it is a command, a flag, or a name such as a diagnostic's code.
func checkSpan(t *testing.T, span string) error {
	words := strings.Fields(strings.NewReplacer("[", "", "]", "", "...", "", "'", "").Replace(span))
	for len(words) > 1 && regexp.MustCompile(`^[A-Z_]+=`).MatchString(words[0]) {
		words = words[1:]
	}
	switch {
	case len(words) == 0 || slices.Contains(foreign, words[0]):
		return nil
	case programs[words[0]] != nil:
		return programs[words[0]](t, words[1:], false)
	case regexp.MustCompile(`^--[a-z-]+$`).MatchString(words[0]):
		return checkFlag(t, words[0])
	case regexp.MustCompile(`^[a-z_]+(\.[a-z_-]+)+$`).MatchString(span):
		return checkName(span)
	}
	var err error
	for _, group := range groupsOf(words) {
		if err = checkMosaic(t, slices.Concat(group, words), false); err == nil {
			break
		}
	}
	return err
}

// groupsOf returns what may be left out before words, as "git" is in `pr edit`. It returns
// nothing for words that are no command of ours.
func groupsOf(words []string) (groups [][]string) {
	var paths []string
	for _, d := range catalog.All().All() {
		paths = append(paths, d.Path)
	}
	for _, command := range app.Commands() {
		paths = append(paths, command.Path)
	}
	for _, whole := range paths {
		parts := strings.Fields(whole)
		i := slices.Index(parts[:len(parts)-1], words[0])
		// git, go test and the like share a first word with us, and no second.
		if i >= 0 && len(words) > 1 && (parts[i+1] == words[1] || i == 0 && words[0] != "git") {
			groups = append(groups, parts[:i])
		}
	}
	return groups
}

var reference = sync.OnceValue(func() string {
	return fmt.Sprint(cli.Reference(cli.Env{Catalog: catalog.All(), Commands: app.Commands()}))
})

func checkFlag(t *testing.T, flag string) error {
	help := reference() + " --help "
	for _, command := range []string{"serve", "migrate", "move", "backup", "restore"} {
		own, _ := mosaicdHelp(t, command)
		help += own
	}
	if !regexp.MustCompile(flag + `[^a-z-]`).MatchString(help) {
		return fmt.Errorf("no command has the flag %s", flag)
	}
	return nil
}

// source is the text of the product's code, and the names of its files.
var source = sync.OnceValue(func() string {
	var text strings.Builder
	_ = fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", ".build", "docs"}, name) {
			return fs.SkipDir
		}
		text.WriteString(name + "\n")
		if slices.Contains([]string{".go", ".ts", ".sql"}, path.Ext(name)) && !strings.HasSuffix(name, "_test.go") {
			code, _ := fs.ReadFile(root, name)
			text.Write(code)
		}
		return nil
	})
	return text.String()
})

// checkName finds a code or an id as it is, and the last key of a path such as data.state as a JSON member.
func checkName(name string) error {
	inDocument := regexp.MustCompile(`^(data|credentials|stats|env)\.`).MatchString(name) && strings.Contains(source(), `json:"`+path.Ext(name)[1:])
	isFile := slices.Contains([]string{".json", ".ndjson", ".txt", ".md", ".toml"}, path.Ext(name))
	if !inDocument && !isFile && !strings.Contains(source(), name) {
		return fmt.Errorf("%s is nowhere in the source", name)
	}
	return nil
}
