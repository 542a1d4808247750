package rails

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/shellword"
)

// recipe is what one language needs in one folder.
type recipe struct {
	format, lint, types, test string
	// setup installs the folder's packages in a fresh clone, and install adds the tools that it lacks.
	setup, install string
	// files are the settings that a tool cannot do without, by name.
	files map[string]string
}

type language struct {
	name    string
	markers []string
	recipe  func(folder) recipe
}

var languages = []language{
	{"go", []string{"go.mod"}, goRecipe},
	{"node", []string{"package.json"}, nodeRecipe},
	{"python", []string{"pyproject.toml", "setup.py", "setup.cfg", "requirements.txt"}, pythonRecipe},
}

// folder is a folder of a project, as a recipe looks at it.
type folder struct {
	fs.FS
	installed func(program string) bool
}

// has reports whether any of the patterns matches a name.
func (f folder) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		names, _ := fs.Glob(f, pattern) // the patterns are constants
		return len(names) > 0
	})
}

func (f folder) mentions(name, text string) bool {
	data, _ := fs.ReadFile(f, name) // a missing file mentions nothing
	return bytes.Contains(data, []byte(text))
}

// part is one language in one folder of a project.
type part struct {
	language, dir string
	recipe
}

// detect finds the languages in a project's root or, if it has none, in the folders just below.
func detect(root folder) []part {
	parts := partsIn(root, ".")
	if len(parts) > 0 {
		return parts
	}
	entries, _ := fs.ReadDir(root, ".") // an unreadable root has no parts
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && name[0] != '.' && !slices.Contains([]string{"docs", "node_modules", "vendor", "testdata"}, name) {
			sub, _ := fs.Sub(root, name)
			parts = append(parts, partsIn(folder{sub, root.installed}, name)...)
		}
	}
	return parts
}

func partsIn(f folder, dir string) (parts []part) {
	for _, l := range languages {
		if f.has(l.markers...) {
			parts = append(parts, part{l.name, dir, l.recipe(f)})
		}
	}
	return parts
}

// within makes a command run in the part's folder.
func (p part) within(command string) string {
	if p.dir == "." {
		return command
	}
	return "(cd " + shellword.Quote("./"+p.dir) + " && " + command + ")"
}

// label is the part's folder and language, in the letters that a rail's name may have.
func (p part) label() string {
	words := strings.FieldsFunc(strings.ToLower(path.Join(p.dir, p.language)), func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < '0' || c > '9')
	})
	return strings.Join(words, "-")
}

func fileFor(parts []part) File {
	file := File{SchemaVersion: SchemaVersion}
	var setups []string
	for _, p := range parts {
		for _, rail := range [][2]string{{"format", p.format}, {"lint", p.lint}, {"type", p.types}, {"test", p.test}} {
			if len(parts) > 1 {
				rail[0] = p.label() + "-" + rail[0]
			}
			file.Rails = append(file.Rails, Rail{rail[0], macp.Gate{Command: p.within(rail[1])}})
		}
		if p.setup != "" {
			setups = append(setups, p.within(p.setup))
		}
	}
	file.Setup = strings.Join(setups, " && ")
	return file
}
