// Package installer keeps the framework's files in the configuration folder.
//
// They are plain files, since harnesses treat links differently, and yet all change at
// one instant. Each file that is to change first becomes a link through
// framework/current, which shows the same bytes. One rename then points current at the
// other release. Last, each link becomes a plain file again.
package installer

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/registry"
)

const fileMode = 0o644

// Layout implements install.Layout.
type Layout struct {
	Host registry.Host
	Disk disk.Disk
}

// Apply implements install.Layout.
func (l Layout) Apply(ctx context.Context, release install.Release) (install.Changes, error) {
	manifest, err := release.Manifest()
	if err != nil {
		return install.Changes{}, err
	}
	return l.change(ctx, func(current stored) (stored, error) {
		// The same files must not push out the release that a rollback would want.
		if manifest.Previous = current.id; current.id != "" && maps.Equal(current.Files, manifest.Files) {
			if manifest.Previous = current.Previous; current.Version == manifest.Version && l.intact(current) == nil {
				return current, nil
			}
		}
		return l.store(release.Files, manifest)
	})
}

// Rollback implements install.Layout.
func (l Layout) Rollback(ctx context.Context) (install.Changes, error) {
	before, _ := l.Inspect() // change reports a damaged install
	return l.change(ctx, func(current stored) (stored, error) {
		if current.Previous == "" || !disk.Exists(l.path(releasesDir, current.Previous)) {
			if before.Unfinished && current.id != "" { // only the tidying was left
				return current, nil
			}
			return current, envelope.Failed.New("install.no_previous", "no earlier release is kept, so nothing was changed; to go further back, run `mosaic update` with an older binary")
		}
		previous, err := l.load(current.Previous)
		if err != nil {
			return previous, err
		}
		previous.Previous = ""
		return previous, l.intact(previous)
	})
}

// change switches to the release that choose returns.
func (l Layout) change(ctx context.Context, choose func(current stored) (stored, error)) (changes install.Changes, err error) {
	unlock, err := disk.Lock(ctx, l.Host.FrameworkDir())
	if err != nil {
		return changes, err
	}
	defer unlock()
	from, err := l.current()
	if err == nil {
		err = l.tidy(from)
	}
	if err != nil {
		return changes, disk.Verdict(err)
	}
	to, err := choose(from)
	if err != nil {
		return changes, disk.Verdict(err)
	}
	changes = l.compare(from, to)
	for _, name := range slices.Concat(changes.Written, changes.Removed) {
		if err := l.Disk.Symlink(l.throughCurrent(name), l.live(name)); err != nil {
			return changes, disk.Verdict(err)
		}
	}
	if err = l.Disk.Symlink(filepath.Join(releasesDir, to.id), l.path(currentLink)); err == nil {
		err = l.tidy(to)
	}
	return changes, disk.Verdict(err)
}

func (l Layout) compare(from, to stored) install.Changes {
	changes := install.Changes{Version: to.Version}
	names := slices.AppendSeq(slices.Collect(maps.Keys(from.Files)), maps.Keys(to.Files))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		switch _, shipped := to.Files[name]; {
		case l.usersOwn(name, from, to):
			changes.Kept = append(changes.Kept, name)
		case shipped && digestOf(l.live(name)) != to.Files[name]:
			changes.Written = append(changes.Written, name)
		case !shipped && disk.Exists(l.live(name)):
			changes.Removed = append(changes.Removed, name)
		}
	}
	return changes
}

// Inspect implements install.Layout.
func (l Layout) Inspect() (c install.Condition, err error) {
	current, err := l.current()
	c.Unfinished = len(l.links())+len(l.unneeded(current)) > 0
	if err != nil || current.id == "" {
		return c, err
	}
	changes := l.compare(current, current)
	c.Manifest, c.Kept = &current.Manifest, changes.Kept
	c.Missing = slices.DeleteFunc(changes.Written, l.isLinked)
	return c, nil
}
