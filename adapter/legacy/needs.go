package legacy

import (
	"context"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/pinned"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/migrate"
)

// files returns the files and links in the tree, which may be gone.
func (t Tree) files(ctx context.Context) ([]integrity.Pin, error) {
	if !disk.Exists(t.root()) {
		return nil, nil
	}
	files, err := pinned.Trees{}.Scan(ctx, t.root())
	return slices.DeleteFunc(files, func(f integrity.Pin) bool { return f.Kind == integrity.Folder || f.Kind == integrity.Special }), err
}

// Paths implements migrate.Tree.
func (t Tree) Paths(ctx context.Context) (paths []string, _ error) {
	files, err := t.files(ctx)
	for _, f := range files {
		paths = append(paths, f.Path)
	}
	return paths, err
}

// Needs implements migrate.Tree. It goes by the last part of a path, since the rest is often a variable.
func (t Tree) Needs(ctx context.Context, program, kept func(string) bool) (needs []migrate.Need, err error) {
	root := t.root()
	files, err := t.files(ctx)
	for _, by := range files {
		if !program(by.Path) {
			continue
		}
		text := []byte("/" + by.Target)
		if by.Kind != integrity.Link {
			text, _ = t.Disk.Read(filepath.Join(root, by.Path)) // Scan has read it, so it is too large to be a script
		}
		names := namesIn(text)
		for _, f := range files {
			if names[path.Base(f.Path)] && !kept(f.Path) {
				needs = append(needs, migrate.Need{By: by.Path, Path: f.Path})
			}
		}
	}
	return needs, err
}

// namesIn returns each name that follows a slash, outside the lines that are comments.
func namesIn(text []byte) map[string]bool {
	names := map[string]bool{}
	for _, match := range regexp.MustCompile(`(?m)^[ \t]*#.*|/([\w.-]+)`).FindAllSubmatch(text, -1) {
		names[string(match[1])] = true
	}
	return names
}
