// Package skilldir keeps skills' links on the file system.
package skilldir

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/skill"
)

// Folders implements skill.Folders.
type Folders struct {
	// Root is the canonical root, and Dir Claude Code's skill folder. Neither need exist.
	Root, Dir string
}

// Survey implements skill.Folders.
func (f Folders) Survey() (skill.Survey, error) {
	s := skill.Survey{Root: f.Root, RealRoot: resolve(f.Root), Dir: f.Dir, Entries: map[string]skill.Entry{}}
	skills, err := list(f.Root)
	if err != nil {
		return s, err
	}
	for _, entry := range skills {
		if !entry.IsDir() || entry.Name()[0] == '.' { // such as .git
			continue
		}
		s.Skills = append(s.Skills, entry.Name())
		if info, err := os.Stat(filepath.Join(f.Root, entry.Name(), "SKILL.md")); err != nil || info.IsDir() {
			s.Bare = append(s.Bare, entry.Name())
		}
	}
	entries, err := list(f.Dir)
	for _, entry := range entries {
		s.Entries[entry.Name()] = f.inspect(filepath.Join(f.Dir, entry.Name()))
	}
	return s, err
}

func list(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return entries, trouble(err)
}

func resolve(path string) string {
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

func (f Folders) inspect(path string) skill.Entry {
	e := skill.Entry{Exists: true, Target: f.target(path)}
	if e.Target != "" {
		var err error
		e.Resolved, err = filepath.EvalSymlinks(path)
		e.Dangling = errors.Is(err, fs.ErrNotExist)
	}
	return e
}

// target returns where the link at path would point from Dir, or "" if it is no link.
func (f Folders) target(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return ""
	}
	if filepath.IsAbs(target) {
		return filepath.Clean(target)
	}
	return filepath.Join(resolve(f.Dir), target)
}

// Link implements skill.Folders. The system never makes a link over something else.
func (f Folders) Link(name string) (bool, error) {
	if err := os.MkdirAll(f.Dir, 0o700); err != nil {
		return false, trouble(err)
	}
	err := os.Symlink(filepath.Join(f.Root, name), filepath.Join(f.Dir, name))
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	}
	return err == nil, trouble(err)
}

// Unlink implements skill.Folders. No system call removes a name only if it is a certain
// link. So the entry moves into a private folder, is judged where nobody can swap it, and
// goes back if it is not the one that was seen.
func (f Folders) Unlink(name string, seen skill.Entry) (bool, error) {
	private, err := os.MkdirTemp(f.Dir, ".mosaic-")
	if err != nil {
		return false, trouble(err)
	}
	defer func() { _ = os.Remove(private) }() // fails, as it must, while the folder holds anything
	path, held := filepath.Join(f.Dir, name), filepath.Join(private, name)
	if err := os.Rename(path, held); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, trouble(err)
	}
	if seen.Target != "" && f.target(held) == seen.Target {
		return true, trouble(os.Remove(held))
	}
	if err := renameExclusive(held, path); err != nil {
		return false, envelope.Failed.New("skill.displaced", "%s changed while mosaic looked at it, and cannot be put back (%w); it is kept at %s", path, err, held)
	}
	return false, nil
}

func trouble(err error) error {
	if err == nil {
		return nil
	}
	return envelope.Failed.New("skill.folder", "%w; check that it is a folder of yours", err)
}
