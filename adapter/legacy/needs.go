package legacy

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/pinned"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/migrate"
)

// Paths implements migrate.Tree. The tree may be gone.
func (t Tree) Paths(ctx context.Context) (paths []string, _ error) {
	if !disk.Exists(t.root()) {
		return nil, nil
	}
	files, err := pinned.Trees{}.Scan(ctx, t.root())
	for _, f := range files {
		if f.Kind != integrity.Folder && f.Kind != integrity.Special {
			paths = append(paths, f.Path)
		}
	}
	return paths, err
}

// Needs implements migrate.Tree. It goes by the last part of a path, since the rest is often a variable.
func (t Tree) Needs(paths []string, program, kept func(string) bool) (needs []migrate.Need) {
	root := t.root()
	for _, by := range paths {
		if !program(by) {
			continue
		}
		file := filepath.Join(root, by)
		target, err := os.Readlink(file)
		text := []byte("/" + target)
		if err != nil {
			text, _ = t.Disk.Read(file) // Paths has read it, so it is too large to be a script
		}
		names := namesIn(text)
		for _, p := range paths {
			if names[path.Base(p)] && !kept(p) {
				needs = append(needs, migrate.Need{By: by, Path: p})
			}
		}
	}
	return needs
}

// namesIn returns each name that follows a slash, outside the lines that are comments.
func namesIn(text []byte) map[string]bool {
	names := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^[ \t]*#.*|/([\w.-]+)`).FindAllSubmatch(text, -1) {
		names[string(match[1])] = true
	}
	return names
}
