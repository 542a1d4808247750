package harness

import (
	"bytes"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// File is a file as it should be.
type File struct {
	Harness string `json:"harness" view:"column"`
	// State is current, missing or drifted, and after a write, written.
	State string `json:"state" view:"column"`
	Path  string `json:"path" view:"flex"`

	content []byte
}

// The states of a file.
const (
	Current = "current"
	Missing = "missing"
	Drifted = "drifted"
	Written = "written"
)

// edit returns a file's text with mosaic's part up to date. It returns the very text that
// it was given if nothing need change.
type edit func(text []byte) ([]byte, error)

func exactly(content []byte) edit { return func([]byte) ([]byte, error) { return content, nil } }

// plan reads a file, and works out what it should hold.
func (d Desk) plan(harness, path string, change edit) (File, error) {
	f := File{Harness: harness, Path: path, State: Current}
	text, found, err := d.Host.ReadFile(path)
	if err != nil {
		return f, err
	}
	if text, err = textfile.Decode(text); err == nil {
		f.content, err = change(text)
	}
	switch {
	case err != nil:
		return f, envelope.Invalid.New("harness.settings", "%s is left as it is; correct it and try again: %w", path, err)
	case !found:
		f.State = Missing
	case !bytes.Equal(text, f.content):
		f.State = Drifted
	}
	return f, nil
}

// Apply writes those files that are not current, and marks them as written.
func (d Desk) Apply(files []File) error {
	for i, f := range files {
		if f.State == Current {
			continue
		}
		if err := d.Write(f.Path, f.content); err != nil {
			return envelope.Failed.New("file.unwritable", "cannot write %s (%w); check its folder's owner and mode, and run the command again", f.Path, err)
		}
		files[i].State = Written
	}
	return nil
}

// planner gathers files and the problems with them.
type planner struct {
	Desk
	files    []File
	problems []error
}

func (p *planner) add(harness, path string, change edit) {
	f, err := p.plan(harness, path, change)
	p.files, p.problems = append(p.files, f), append(p.problems, err)
}

func (p *planner) err() error { return envelope.Join(p.problems...) }
