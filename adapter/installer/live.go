package installer

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/install"
)

// live returns where harnesses read a file.
func (l Layout) live(name string) string { return filepath.Join(l.Host.ConfigDir(), name) }

func (l Layout) throughCurrent(name string) string { return l.path(currentLink, filesDir, name) }

func (l Layout) isLinked(name string) bool {
	target, _ := os.Readlink(l.live(name))
	return target == l.throughCurrent(name)
}

// usersOwn reports whether something is at name that neither release put there. A skill
// is the user's as a whole if its folder is a link, or its SKILL.md is theirs.
func (l Layout) usersOwn(name string, from, to stored) bool {
	foreign := func(name string) bool {
		if _, err := os.Lstat(l.live(name)); errors.Is(err, fs.ErrNotExist) || l.isLinked(name) {
			return false
		}
		digest := digestOf(l.live(name))
		return digest == "" || digest != from.Files[name] && digest != to.Files[name]
	}
	skill := install.SkillOf(name)
	return foreign(name) || skill != "" && (len(disk.Hops(l.live(skill))) > 0 || foreign(path.Join(skill, "SKILL.md")))
}

// links returns the files that are links through current.
func (l Layout) links() (names []string) {
	for _, release := range l.releases() {
		for name := range release.Files {
			if l.isLinked(name) {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// tidy makes each link the plain file that it shows, and deletes the releases that are
// no longer needed. It changes nothing that a reader sees.
func (l Layout) tidy(current stored) error {
	for _, name := range l.links() {
		if err := l.settle(name); err != nil {
			return err
		}
	}
	for _, release := range l.unneeded(current) {
		if err := l.discard(release.id); err != nil {
			return err
		}
	}
	return nil
}

func (l Layout) unneeded(current stored) []stored {
	return slices.DeleteFunc(l.releases(), func(s stored) bool { return s.id == current.id || s.id == current.Previous })
}

func (l Layout) settle(name string) error {
	data, err := os.ReadFile(l.throughCurrent(name))
	if err == nil {
		return l.Disk.Write(l.live(name), data, fileMode)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = l.Disk.Remove(l.live(name))
	// An empty folder would still count as a skill. One that holds anything stays, and so does a link.
	for dir := path.Dir(name); err == nil && dir != "."; dir = path.Dir(dir) {
		_ = syscall.Rmdir(l.live(dir))
	}
	return err
}

// discard renames a release first, so that no half of one is left under its id.
func (l Layout) discard(id string) error {
	trash := l.path("trash")
	err := os.RemoveAll(trash)
	if err == nil {
		err = l.Disk.Rename(l.path(releasesDir, id), trash)
	}
	return errors.Join(err, os.RemoveAll(trash))
}
