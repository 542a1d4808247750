package home

import (
	"context"
	"path/filepath"

	"github.com/mosaicstack/mosaic/adapter/disk"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/persona"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

// Shelf implements persona.Shelf.
type Shelf struct {
	Host registry.Host
	Disk disk.Disk
}

// Path implements persona.Shelf.
func (s Shelf) Path(name persona.Name) string { return filepath.Join(s.Host.ConfigDir(), name.File()) }

// Read implements persona.Shelf.
func (s Shelf) Read(name persona.Name) (string, bool, error) {
	if err := s.Host.CheckHome(); err != nil {
		return "", false, err
	}
	data, found, err := s.Host.ReadFile(s.Path(name))
	if !found {
		return name.Template(), false, nil
	} else if err != nil {
		return "", true, err
	}
	if data, err = textfile.Decode(data); err != nil {
		return "", true, envelope.Invalid.New("config.invalid", "%s %w", s.Path(name), err)
	}
	return string(data), true, nil
}

// Change implements persona.Shelf.
func (s Shelf) Change(ctx context.Context, name persona.Name, edit func(string) (string, error)) error {
	unlock, err := disk.Lock(ctx, s.Host.ConfigDir())
	if err != nil {
		return err
	}
	defer unlock()
	before, exists, err := s.Read(name)
	if err != nil {
		return err
	}
	after, err := edit(before)
	if err != nil || exists && after == before {
		return err
	}
	return disk.Verdict(s.Disk.Save(s.Path(name), []byte(after)))
}
