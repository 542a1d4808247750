package integrity

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// Kind is what is at a path.
type Kind string

// The kinds. Of a file's mode only the owner's right to run it counts, as in git, so that
// pins hold for every checkout. Special is a pipe, a socket or a device.
const (
	File       Kind = "file"
	Executable Kind = "executable"
	Folder     Kind = "folder"
	Link       Kind = "link"
	Special    Kind = "special"
)

// Pin is one entry of a tree.
type Pin struct {
	// Path is below the tree, and has passed through Spell.
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
	// Digest is a file's "sha256:<hex>", and Target a link's text, after Spell.
	Digest string `json:"digest,omitzero"`
	Target string `json:"target,omitzero"`
}

// Spell returns a name as JSON can hold it, without making two names the same.
func Spell(name string) string {
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

type pinFile struct {
	SchemaVersion int   `json:"schemaVersion"`
	Pins          []Pin `json:"pins"`
}

// Encode returns the pin file for pins. It does not name the tree, so it serves on any host.
func Encode(pins []Pin) []byte {
	data, _ := json.Marshal(pinFile{1, pins}, jsontext.WithIndent("  ")) // Spell has made every name valid
	return append(data, '\n')
}

const missingCode = "integrity.no_pins"

func load(trees Trees, path string) ([]Pin, error) {
	data, err := trees.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, envelope.Invalid.New(missingCode, "there is no %s; review the tree, and run `mosaic integrity pin`", path).At("pins")
	}
	var file pinFile
	if err == nil {
		err = textfile.JSON(data, &file)
	}
	if err == nil && (file.SchemaVersion != 1 || file.Pins == nil) {
		err = errors.New("schemaVersion must be 1, and pins a list")
	}
	if err != nil {
		return nil, envelope.Invalid.New("integrity.bad_pins", "%s is no pin file (%w); check the path, or move the file away and pin again", path, err).At("pins")
	}
	return file.Pins, nil
}

// Change is how a path differs from its pin.
type Change string

// The changes. Relinked is for a link that leads elsewhere, or that has come or gone.
const (
	Added    Change = "added"
	Removed  Change = "removed"
	Changed  Change = "changed"
	Relinked Change = "relinked"
)

// Difference is one path that does not match.
type Difference struct {
	Change Change `json:"change" view:"column"`
	Path   string `json:"path" view:"column"`
}

// Compare returns how got differs from want, sorted by path.
func Compare(want, got []Pin) (differences []Difference) {
	unseen := make(map[string]Pin, len(want))
	for _, pin := range want {
		unseen[pin.Path] = pin
	}
	for _, pin := range got {
		switch wanted, pinned := unseen[pin.Path]; {
		case !pinned:
			differences = append(differences, Difference{Added, pin.Path})
		case wanted != pin && (wanted.Kind == Link || pin.Kind == Link):
			differences = append(differences, Difference{Relinked, pin.Path})
		case wanted != pin:
			differences = append(differences, Difference{Changed, pin.Path})
		}
		delete(unseen, pin.Path)
	}
	for path := range unseen {
		differences = append(differences, Difference{Removed, path})
	}
	slices.SortFunc(differences, func(a, b Difference) int { return cmp.Compare(a.Path, b.Path) })
	return differences
}
