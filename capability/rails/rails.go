// Package rails gives a project its standing quality gates: format, lint, type and test.
// They are kept in one file, run as MACP gates, and guard each push through a git hook.
package rails

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// Path is where a project keeps its File, below its root.
const Path = ".mosaic/rails.json"

// SchemaVersion is the version of a File.
const SchemaVersion = 1

// File lists a project's rails. Their commands run in the project's root.
type File struct {
	SchemaVersion int `json:"schemaVersion"`
	// Setup installs what the rails need in a fresh clone. Only missions run it.
	Setup string `json:"setup,omitzero"`
	Rails []Rail `json:"rails"`
}

// Rail is a gate with a name.
type Rail struct {
	Name string    `json:"name"`
	Gate macp.Gate `json:"gate"`
}

// Gates returns the rails' gates, in order.
func (f File) Gates() []macp.Gate {
	gates := make([]macp.Gate, len(f.Rails))
	for i, rail := range f.Rails {
		gates[i] = rail.Gate
	}
	return gates
}

// Load reads the File in a project's root, and checks it. If there is none, its error is fs.ErrNotExist.
func Load(root fs.FS) (file File, err error) {
	data, err := fs.ReadFile(root, Path)
	if errors.Is(err, fs.ErrNotExist) {
		return file, envelope.Invalid.New("rails.missing", "%s: %w; run `mosaic rails init`", Path, fs.ErrNotExist)
	}
	if err == nil {
		err = textfile.JSON(data, &file)
	}
	if err == nil {
		err = file.check()
	}
	if err != nil {
		return file, envelope.Invalid.New("rails.invalid", "%s: %w", Path, err)
	}
	return file, nil
}

func (f File) check() error {
	if f.SchemaVersion != SchemaVersion {
		return errors.New("schemaVersion must be 1; a later one needs a newer mosaic")
	}
	if len(f.Rails) == 0 {
		return errors.New("rails is empty, so every check would pass; add one, or delete the file")
	}
	for i, rail := range f.Rails {
		if !envelope.ValidID(rail.Name) {
			return fmt.Errorf("rails[%d].name must be %s", i, envelope.IDRule)
		}
		task := macp.Task{ID: rail.Name, Title: rail.Name, QualityGates: []macp.Gate{rail.Gate}}
		if err := task.Normalize(); err != nil {
			return fmt.Errorf("the gate of %s: %s", rail.Name, envelope.Classify(err, envelope.Invalid).Message)
		}
	}
	return nil
}

// Tree is a project's files, with a shell in their root.
type Tree struct {
	Files fs.FS
	Shell macp.Shell
}

// Project is the git checkout around the caller's folder, or that folder if there is none.
type Project interface {
	// Tree returns the files as they are now.
	Tree() Tree
	// TreeAt returns the files of a commit, with the project's installed packages. Call done afterwards.
	TreeAt(ctx context.Context, commit string) (tree Tree, done func(), err error)
	// Hooks returns the folder in which git looks for hooks, or "" outside a checkout.
	// own is false if that folder may serve other repositories too.
	Hooks(ctx context.Context) (dir string, own bool, err error)
	// Installed reports whether a program is on the caller's PATH.
	Installed(program string) bool

	// Read and the methods below take a path that is absolute or starts at the root.
	Read(path string) ([]byte, error)
	Runnable(path string) bool
	// Create fails with fs.ErrExist if anything is at path, and so does Rename.
	Create(path string, data []byte, mode fs.FileMode) error
	Rename(from, to string) error
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"rails": "Set up and run a project's format, lint, type and test gates"},
	Capabilities: []capability.Entry{Init, Check},
}
