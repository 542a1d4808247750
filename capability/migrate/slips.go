package migrate

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// listing returns the tree's paths. It scans the tree when it is first called, and never again.
type listing func() ([]string, error)

func (m Machine) listing(ctx context.Context) listing {
	return sync.OnceValues(func() ([]string, error) { return m.Tree.Paths(ctx) })
}

// guardedSettings reads the migration file for a command that changes the tree or these units.
// A mistyped pattern would leave unguarded what it was to keep or protect.
func (m Machine) guardedSettings(in SettingsInput, list listing, units ...UnitFile) (Settings, error) {
	s, err := m.settings(in)
	if err != nil {
		return s, err
	}
	var scripts, files, unitPaths, tree []string
	for _, p := range s.Protected {
		if !p.SignedOff() {
			scripts, files = append(scripts, p.Scripts...), append(files, p.Files...)
		}
	}
	for _, u := range units {
		unitPaths = append(unitPaths, u.Path)
	}
	if len(s.Keep)+len(scripts) > 0 {
		tree, err = list()
	}
	file := m.settingsPath(in)
	return s, envelope.Join(err, slips(file+": keep", s.Keep, tree), slips(file+": protected", scripts, tree), slips(file+": protected", files, unitPaths))
}

// slips refuses each pattern that matches no path, but nearly names one that the others miss too.
// Any other that matches nothing may be for another host.
func slips(where string, patterns, paths []string) (err error) {
	for _, pattern := range patterns {
		if strings.Contains(pattern, "*") || slices.ContainsFunc(paths, func(p string) bool { return matches([]string{pattern}, p) }) {
			continue
		}
		pattern = path.Clean(pattern)
		depth := strings.Count(pattern, "/") + 1
		var names []string
		for _, p := range paths {
			for parts := strings.Split(p, "/"); len(parts) >= depth && !matches(patterns, p); parts = parts[1:] {
				names = append(names, strings.Join(parts[:depth], "/"))
			}
		}
		if len(suggest.Near(pattern, names)) > 0 {
			err = envelope.Join(err, envelope.Invalid.New("migration.invalid", "%s: %q matches nothing here; %s If it is right for another host, write %q",
				where, pattern, suggest.Hint(pattern, names), pattern+"*"))
		}
	}
	return err
}

// noteMissing tells of each consumer that a census was to read, and that this host lacks.
func (m Machine) noteMissing(ctx context.Context, consumers []string) {
	for _, consumer := range consumers {
		if _, err := m.Host.Stat(consumer); errors.Is(err, fs.ErrNotExist) {
			capability.Current(ctx).Note("census.no_consumer", "the migration file names %s, which is not on this host; if it should be, correct the path", consumer)
		}
	}
}
