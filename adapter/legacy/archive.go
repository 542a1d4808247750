package legacy

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/adapter/pinned"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/integrity"
	"github.com/mosaicstack/mosaic/capability/migrate"
)

// The archive is a folder, and files get there and back by renames. So each is always
// whole and in one of the two places, with its mode, owner and times. Its pins exist
// only while no move is under way.
func (t Tree) archive() string { return filepath.Join(t.Host.LegacyStoreDir(), "archive") }

func (t Tree) pins() string { return t.archive() + ".pins.json" }

// Archived implements migrate.Tree.
func (t Tree) Archived() bool { return disk.Exists(t.archive()) }

// Archive implements migrate.Tree.
func (t Tree) Archive(ctx context.Context, keep func(string) bool) (migrate.Archived, error) {
	done := migrate.Archived{Archive: t.archive()}
	if !disk.Exists(t.root()) && !t.Archived() {
		return done, envelope.Failed.New("legacy.not_found", "there is no %s, so there is nothing to remove", t.Host.LegacyToolsDir())
	}
	err := t.locked(ctx, func() error {
		m := move{from: t.root(), to: t.archive(), keep: keep}
		if err := t.move(ctx, &m); err != nil {
			return err
		}
		pins, err := pinned.Trees{}.Scan(ctx, t.archive())
		if done.Files, done.Kept = countFiles(pins), m.kept; err != nil {
			return err
		}
		return t.Disk.Write(t.pins(), integrity.Encode(pins), 0o600)
	})
	return done, err
}

// Restore implements migrate.Tree.
func (t Tree) Restore(ctx context.Context) (migrate.Restored, error) {
	done := migrate.Restored{Tree: t.Host.LegacyToolsDir()}
	if !t.Archived() {
		return done, envelope.Failed.New("legacy.no_archive", "there is no %s, so there is nothing to restore", t.archive())
	}
	err := t.locked(ctx, func() error {
		pins, err := pinned.Trees{}.Scan(ctx, t.archive())
		if done.Files = countFiles(pins); err != nil {
			return err
		}
		return t.move(ctx, &move{from: t.archive(), to: t.root(), keep: func(string) bool { return false }})
	})
	return done, err
}

func (t Tree) move(ctx context.Context, m *move) error {
	if disk.Exists(m.from) {
		if err := m.plan(""); err != nil {
			return err
		}
	}
	err := t.checkArchive(ctx)
	if err == nil {
		err = t.Disk.Remove(t.pins())
	}
	for i := 0; i < len(m.steps) && err == nil; i++ {
		err = m.steps[i](t.Disk)
	}
	return err
}

func (t Tree) checkArchive(ctx context.Context) error {
	if !disk.Exists(t.pins()) {
		return nil
	}
	found, err := integrity.Check(ctx, pinned.Trees{}, integrity.TreeInput{Dir: t.archive(), Pins: t.pins()})
	if len(found.Differences) > 0 {
		first := found.Differences[0]
		return envelope.Failed.New("legacy.damaged", "the archive differs from what was put in it (%s is %s), so nothing was moved; to accept it as it is, delete %s", first.Path, first.Change, t.pins())
	}
	return err
}

func countFiles(pins []integrity.Pin) int {
	return len(slices.DeleteFunc(slices.Clone(pins), func(p integrity.Pin) bool { return p.Kind == integrity.Folder }))
}

// move is the renames that take one tree's files into another.
type move struct {
	from, to string
	keep     func(path string) bool
	kept     []string
	steps    []func(disk.Disk) error
}

// plan adds the steps for one path: a single rename where it can, and else its entries.
func (m *move) plan(rel string) error {
	from, to := filepath.Join(m.from, rel), filepath.Join(m.to, rel)
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	there, err := os.Lstat(to)
	free := errors.Is(err, fs.ErrNotExist)
	switch {
	case rel != "" && m.keep(rel):
		m.kept = append(m.kept, rel)
		return nil
	case !free && (err != nil || !info.IsDir() || !there.IsDir()):
		return envelope.Failed.New("legacy.in_the_way", "both %s and %s exist, so nothing was moved; move one of them away", from, to)
	case !info.IsDir():
		m.steps = append(m.steps, func(d disk.Disk) error { return d.Rename(from, to) })
		return nil
	}
	return m.planFolder(rel, free, info.Mode())
}

func (m *move) planFolder(rel string, free bool, mode fs.FileMode) error {
	from, to := filepath.Join(m.from, rel), filepath.Join(m.to, rel)
	steps, kept := len(m.steps), len(m.kept)
	m.steps = append(m.steps, func(disk.Disk) error { return os.MkdirAll(to, mode.Perm()|0o700) })
	entries, err := os.ReadDir(from)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = m.plan(path.Join(rel, entries[i].Name()))
	}
	switch {
	case len(m.kept) > kept:
	case free:
		m.steps = append(m.steps[:steps], func(d disk.Disk) error { return d.Rename(from, to) })
	default:
		m.steps = append(m.steps, func(d disk.Disk) error { return d.Remove(from) })
	}
	return err
}
