// Package disk changes and walks the caller's own files. Each change is one step, which
// has either happened or not if the process dies.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// The most that is read whole. What has no known size takes over twice its length in memory, even to be refused.
const (
	maxFile = 256 << 20
	maxPipe = 64 << 20
)

// Disk is the file system as one caller sees it. The zero value works.
type Disk struct {
	// Dir is where relative paths start. It defaults to the working directory.
	Dir string
	// BeforeStep, if set, runs before each change. Tests die in it.
	BeforeStep func()
}

// Abs returns path as an absolute one.
func (d Disk) Abs(path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Dir, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// Read returns a file. A missing one is an error that is fs.ErrNotExist.
func (d Disk) Read(path string) ([]byte, error) {
	f, err := os.Open(d.Abs(path))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
		return nil, err
	case info.Size() > maxFile:
		return nil, fmt.Errorf("it %w: at most %d MiB are read", textfile.ErrTooLarge, maxFile>>20)
	case info.Mode().IsRegular() && info.Size() > 0: // the files of /proc claim to be empty
		return os.ReadFile(f.Name())
	}
	data, err := textfile.ReadAll(f, maxPipe)
	if errors.Is(err, textfile.ErrTooLarge) {
		err = fmt.Errorf("it %w: at most %d MiB are read from a pipe, so save it as a file", err, maxPipe>>20)
	}
	return data, err
}

// Save replaces a user's file. It keeps the file's mode, and writes through a link,
// as dotfile managers make.
func (d Disk) Save(path string, data []byte) error {
	path = Real(d.Abs(path))
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return d.Write(path, data, mode)
}

// Write replaces whatever is at path with a file.
func (d Disk) Write(path string, data []byte, mode fs.FileMode) error {
	return d.create(path, func() error { return renameio.WriteFile(path, data, mode, renameio.WithStaticPermissions(mode)) })
}

// Symlink replaces whatever is at path with a link to target.
func (d Disk) Symlink(target, path string) error {
	return d.create(path, func() error { return renameio.Symlink(target, path) })
}

// Link gives a file a second name, which must be free.
func (d Disk) Link(existing, path string) error {
	return d.create(path, func() error { return os.Link(existing, path) })
}

// Rename moves a file or a folder.
func (d Disk) Rename(from, to string) error {
	return d.create(to, func() error { return os.Rename(from, to) })
}

// Remove deletes a file or an empty folder, if it exists.
func (d Disk) Remove(path string) error {
	d.step()
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (d Disk) create(path string, change func() error) error {
	d.step()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return change()
}

func (d Disk) step() {
	if d.BeforeStep != nil {
		d.BeforeStep()
	}
}

// Verdict classifies the failure of a change that is safe to make again.
func Verdict(err error) error {
	if err == nil || envelope.StatusOf(err) != "" {
		return err
	}
	return envelope.Failed.New("file.unwritable", "%w; nothing is lost, so correct that and run the command again", err)
}
