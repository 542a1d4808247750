package pinned

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/integrity"
)

// Snapshot is a private copy of a tree that matched its pins. It is made of the bytes
// that were hashed, so no later change to the tree reaches a program in it, nor any file
// that the program loads from beside itself.
type Snapshot struct {
	tree, dir string
	// Remove deletes the copy.
	Remove func() error
}

// Snapshot verifies a tree, and copies it to a new folder below parent as it does so.
func (t Trees) Snapshot(ctx context.Context, in integrity.TreeInput, parent string) (s Snapshot, err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return s, disk.Verdict(err)
	}
	s.tree, s.dir = t.Abs(in.Dir), filepath.Join(disk.Real(parent), envelope.NewID())
	if _, inside := disk.Within(disk.Real(s.tree), s.dir); inside {
		return s, envelope.Invalid.New("input.invalid", "the tree holds %s, where its copy would go; pin a smaller one", parent).At("dir")
	}
	left, _ := os.ReadDir(parent) // by runs that were killed
	for _, entry := range left {
		disk.Sweep(filepath.Join(parent, entry.Name()))
	}
	if s.Remove, err = disk.Scratch(s.dir); err != nil {
		return s, disk.Verdict(err)
	}
	t.copyTo = s.dir
	if _, err = integrity.Check(ctx, t, in); err != nil {
		_ = s.Remove() // the next run sweeps it
	}
	return s, err
}

// Program returns the copy of a program, which is named by its path below or in the tree.
func (s Snapshot) Program(name string) (string, error) {
	rel := name
	if inTree, ok := disk.Within(s.tree, filepath.Clean(name)); ok {
		rel = inTree
	}
	path := filepath.Join(s.dir, rel)
	_, inside := disk.Within(s.dir, disk.Real(path))
	if info, err := os.Stat(path); err != nil || !inside || !filepath.IsLocal(rel) || !disk.Executable(info.Mode()) {
		return "", envelope.Invalid.New("integrity.not_pinned", "%.200q is no executable file of the pinned tree; give its path below %s", name, s.tree)
	}
	return path, nil
}

func (t Trees) copyOf(root, path string) string {
	rel, _ := disk.Within(root, path)
	return filepath.Join(t.copyTo, rel)
}

func (t Trees) copyFolder(root, path string) error {
	if t.copyTo == "" {
		return nil
	}
	return os.Mkdir(t.copyOf(root, path), 0o700)
}

// copyLink keeps a link into the tree inside the copy, and any other as it leads now.
func (t Trees) copyLink(root, path, target string) error {
	if t.copyTo == "" {
		return nil
	}
	target = disk.Disk{Dir: filepath.Dir(path)}.Abs(target)
	for _, spelling := range []string{target, disk.Real(target)} {
		if _, inside := disk.Within(root, spelling); inside {
			return os.Symlink(t.copyOf(root, spelling), t.copyOf(root, path))
		}
	}
	return os.Symlink(target, t.copyOf(root, path))
}

func (t Trees) copyFile(root, path string, executable bool, content io.Reader) error {
	mode := fs.FileMode(0o400)
	if executable {
		mode = 0o500
	}
	f, err := os.OpenFile(t.copyOf(root, path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}
