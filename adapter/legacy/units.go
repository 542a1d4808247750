package legacy

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/migrate"
	"github.com/mosaicstack/mosaic/registry"
)

// Units implements migrate.Units.
type Units struct {
	Host registry.Host
	Disk disk.Disk
	// Dir is the folder of unit files.
	Dir string
}

func (u Units) changes() records[migrate.UnitChange] {
	return records[migrate.UnitChange]{u.Disk, filepath.Join(u.Host.LegacyStoreDir(), "units", strings.ReplaceAll(u.Dir, "/", "-")[1:])}
}

// Changes implements migrate.Units.
func (u Units) Changes() ([]migrate.UnitChange, error) {
	all, err := u.changes().all()
	slices.SortFunc(all, func(a, b migrate.UnitChange) int { return cmp.Compare(a.Name, b.Name) })
	return all, err
}

// Record implements migrate.Units.
func (u Units) Record(change migrate.UnitChange) error { return u.changes().put(change.Name, change) }

// Forget implements migrate.Units.
func (u Units) Forget(change migrate.UnitChange) error {
	return disk.Verdict(u.Disk.Remove(u.changes().path(change.Name)))
}

// Files implements migrate.Units.
func (u Units) Files() (files []migrate.UnitFile, err error) {
	for _, name := range u.glob("*.service", "*.timer", "*.socket", "*.path", "*.*.d/*.conf") {
		file := migrate.UnitFile{Name: name, Path: filepath.Join(u.Dir, name)}
		target := disk.Real(file.Path)
		// A masked unit has no text, and an alias is read under its own name.
		if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || filepath.Base(target) != path.Base(name) {
			continue
		}
		if file.Text, err = u.Disk.Read(file.Path); err != nil {
			return nil, disk.Verdict(err)
		}
		own, _, _ := strings.Cut(name, ".d/")
		if file.Units = u.instances(own); disk.Exists(filepath.Join(u.Dir, own)) {
			file.UnitPath = filepath.Join(u.Dir, own)
		}
		files = append(files, file)
	}
	return files, nil
}

// instances returns a template's enabled instances, and any other unit itself.
func (u Units) instances(name string) (names []string) {
	if !strings.Contains(name, "@.") {
		return []string{name}
	}
	stem, kind, _ := strings.Cut(name, "@.")
	for _, link := range u.glob("*.wants/"+stem+"@?*.*", "*.requires/"+stem+"@?*.*") {
		names = append(names, strings.TrimSuffix(path.Base(link), path.Ext(link))+"."+kind) // its timer may be what is enabled
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (u Units) glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(u.Dir), pattern) // a name that makes a bad pattern has no instances
		names = append(names, found...)
	}
	return names
}
