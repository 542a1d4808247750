// Package disktest helps to compare trees, and to cut changes short.
package disktest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/mosaicstack/mosaic/adapter/disk"
)

// Picture returns all that is below dir: by path, the mode and the bytes or link text,
// and a file's time.
func Picture(t testing.TB, dir string) map[string]string {
	t.Helper()
	picture := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if d.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = fmt.Sprint(info.ModTime(), " ", string(data))
		}
		rel, _ := disk.Within(dir, path)
		picture[rel] = fmt.Sprint(info.Mode(), " ", content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// DyingAt returns a disk that calls die just before its nth step, counted from 1.
func DyingAt(n int, die func()) disk.Disk {
	return disk.Disk{BeforeStep: func() {
		if n--; n <= 0 {
			die()
		}
	}}
}
