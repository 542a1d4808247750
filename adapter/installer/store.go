package installer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/install"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// The names in the framework's folder, and in each stored release.
const (
	currentLink  = "current"
	releasesDir  = "releases"
	manifestFile = "manifest.json"
	filesDir     = "files"
)

// stored is a release in the framework's folder. The zero value stands for none.
type stored struct {
	id string
	install.Manifest
}

func (l Layout) path(parts ...string) string {
	return filepath.Join(append([]string{l.Host.FrameworkDir()}, parts...)...)
}

func (l Layout) current() (stored, error) {
	target, err := os.Readlink(l.path(currentLink))
	if errors.Is(err, fs.ErrNotExist) {
		return stored{}, nil
	} else if err != nil {
		return stored{}, l.damaged(err)
	}
	return l.load(filepath.Base(target))
}

func (l Layout) load(id string) (stored, error) {
	s := stored{id: id}
	data, err := os.ReadFile(l.path(releasesDir, id, manifestFile))
	if err == nil {
		err = textfile.JSON(data, &s.Manifest)
	}
	if err == nil && s.SchemaVersion != 1 {
		err = errors.New("a newer mosaic wrote it")
	}
	if err != nil {
		return s, l.damaged(err)
	}
	for name := range s.Files {
		if install.Denied(name) {
			delete(s.Files, name)
		}
	}
	return s, nil
}

func (l Layout) damaged(err error) error {
	return envelope.Failed.New("install.damaged", "a stored release cannot be used (%w); move %s away, and run `mosaic install`", err, l.Host.FrameworkDir())
}

// store writes a release where nothing reads it yet. Its manifest comes last.
func (l Layout) store(files fs.FS, manifest install.Manifest) (stored, error) {
	s := stored{envelope.NewID(), manifest}
	for name := range manifest.Files {
		data, err := fs.ReadFile(files, name)
		if err == nil {
			err = l.Disk.Write(l.path(releasesDir, s.id, filesDir, name), data, fileMode)
		}
		if err != nil {
			return s, err
		}
	}
	data, _ := json.Marshal(manifest, json.Deterministic(true), jsontext.WithIndent("  ")) // plain data always marshals
	return s, l.Disk.Write(l.path(releasesDir, s.id, manifestFile), data, fileMode)
}

// intact reports a stored release that is not as its manifest says.
func (l Layout) intact(s stored) error {
	for name, digest := range s.Files {
		if digestOf(l.path(releasesDir, s.id, filesDir, name)) != digest {
			return l.damaged(errors.New(name + " is changed or missing"))
		}
	}
	return nil
}

// releases returns every stored release. One that was not written to its end has no files.
func (l Layout) releases() (all []stored) {
	entries, _ := os.ReadDir(l.path(releasesDir)) // the folder need not exist
	for _, entry := range entries {
		s, err := l.load(entry.Name())
		if err != nil {
			s = stored{id: entry.Name()}
		}
		all = append(all, s)
	}
	return all
}

// digestOf returns the digest of a file, or "" for anything else.
func digestOf(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return envelope.Digest(data)
}
