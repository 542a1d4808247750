// Package prd writes, checks and tracks a product requirements document, which is plain
// Markdown, and turns its requirements into a mission.
package prd

import (
	"context"
	"errors"
	"io/fs"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

// Desk is what the capabilities work with.
type Desk struct {
	Folder
	// Root finds the files of the project around the folder, and so its rails.
	Root func() fs.FS
	// Declared returns the repository that the checkout declares, if it declares one.
	Declared func(ctx context.Context, instance string) (repo git.Repo, found bool, err error)
	// Missions is asked for a mission's tasks, under the caller's own policy.
	Missions capability.Invoker
}

// Folder is the caller's folder.
type Folder interface {
	Read(path string) ([]byte, error)
	// Create fails with fs.ErrExist if anything is at path.
	Create(path string, data []byte, mode fs.FileMode) error
	// Save replaces a file in one step.
	Save(path string, data []byte) error
}

// FileInput names a document.
type FileInput struct {
	File string `json:"file" role:"argument,positional" default:"docs/PRD.md" help:"The document"`
}

func (d Desk) load(in FileInput) (Document, error) {
	data, err := d.Read(in.File)
	if errors.Is(err, fs.ErrNotExist) {
		return Document{}, envelope.Invalid.New("prd.missing", "there is no such document; start one with `mosaic prd init`, or give its path").At("file")
	}
	if err != nil {
		return Document{}, envelope.Invalid.New("prd.unreadable", "cannot read the document: %w", err).At("file")
	}
	return Parse(data)
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"prd": "Write a requirements document, and turn it into a mission"},
	Capabilities: []capability.Entry{Init, Validate, Status, Plan},
}
