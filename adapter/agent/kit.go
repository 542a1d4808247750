package agent

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/persona"
)

// CopyKit copies the skills in one root to another, and the SOUL, USER and TOOLS documents
// from beside the one to beside the other. It replaces nothing.
func CopyKit(from, to string) error {
	if err := cmp.Or(copySkills(from, to), copyDocuments(filepath.Dir(from), filepath.Dir(to))); err != nil {
		return envelope.Failed.New("skill.folder", "cannot copy your skills and documents (%w); check %s", err, filepath.Dir(from))
	}
	return nil
}

// copySkills copies a link as a link.
func copySkills(from, to string) error {
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		_, absent := os.Lstat(filepath.Join(to, entry.Name()))
		if err == nil && absent != nil && entry.IsDir() && entry.Name()[0] != '.' {
			err = os.CopyFS(filepath.Join(to, entry.Name()), os.DirFS(filepath.Join(from, entry.Name())))
		}
	}
	return err
}

func copyDocuments(from, to string) error {
	for _, name := range persona.Names() {
		text, err := os.ReadFile(filepath.Join(from, name.File()))
		if _, absent := os.Lstat(filepath.Join(to, name.File())); err == nil && absent != nil {
			err = Machine{}.Write(filepath.Join(to, name.File()), text)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
