// Package project reaches the files of the project that the caller works in, and its git checkout.
package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/adapter/disk"
)

// Folder changes a project's files. Relative paths start at Dir, and new folders can be read by all.
type Folder struct{ Dir string }

func (f Folder) abs(path string) string { return disk.Disk{Dir: f.Dir}.Abs(path) }

// Read returns a file. A missing one is an error that is fs.ErrNotExist.
func (f Folder) Read(path string) ([]byte, error) { return disk.Disk{Dir: f.Dir}.Read(path) }

// Runnable reports whether path is a file that can be run.
func (f Folder) Runnable(path string) bool {
	info, err := os.Stat(f.abs(path))
	return err == nil && disk.Executable(info.Mode())
}

// Create writes a new file. It fails with fs.ErrExist if anything is at path, even a link to nothing.
func (f Folder) Create(path string, data []byte, mode fs.FileMode) error {
	path = f.abs(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return disk.Verdict(err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return disk.Verdict(err)
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // or the next run would keep half a file
	}
	return disk.Verdict(err)
}

// Save replaces a file in one step.
func (f Folder) Save(path string, data []byte) error {
	return disk.Verdict(disk.Disk{Dir: f.Dir}.Save(path, data))
}

// Rename moves a file. It fails with fs.ErrExist if the new name is taken.
func (f Folder) Rename(from, to string) error {
	if disk.Exists(f.abs(to)) {
		return disk.Verdict(fs.ErrExist)
	}
	return disk.Verdict(os.Rename(f.abs(from), f.abs(to)))
}
