package capability

import (
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Limits on what one call may carry, in bytes.
const (
	// MaxScalar bounds a target or an argument, and so a whole list.
	MaxScalar = 8 << 10
	// MaxText bounds a body or a secret.
	MaxText = 1 << 20
	// MaxDocument bounds a JSON document.
	MaxDocument = 8 << 20
	// MaxFiles bounds the files of one field together.
	MaxFiles = 32 << 20
)

// Limit returns the most bytes that a field of kind k may hold.
func (k Kind) Limit() int {
	switch k {
	case Text, Secret:
		return MaxText
	case Document:
		return MaxDocument
	case Files:
		return MaxFiles
	default:
		return MaxScalar
	}
}

// TooLarge is the error for a field past its kind's limit.
func (f Field) TooLarge() error {
	size := fmt.Sprintf("%d KiB", f.Kind.Limit()>>10)
	if f.Role == Input {
		size = fmt.Sprintf("%d MiB", f.Kind.Limit()>>20)
	}
	return envelope.Invalid.New("input.too_large", "%s is larger than the limit of %s; shorten or split it", f.Name, size).At(f.Name)
}

// Private is a user's text, such as a comment's body. It prints and logs as a
// placeholder; convert it to a string to use it.
type Private string

const placeholder = "[private]"

// Digest returns "sha256:<hex>" of the text.
func (p Private) Digest() string { return envelope.Digest(p) }

// Blank reports whether the text is empty or all white space, as from a command that failed in a pipe.
func (p Private) Blank() bool { return strings.TrimSpace(string(p)) == "" }

// Format writes a placeholder for every verb.
func (Private) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, placeholder) }

// LogValue returns a placeholder.
func (Private) LogValue() slog.Value { return slog.StringValue(placeholder) }

// File is a named file that travels as private input.
type File struct {
	Name    string `json:"name" validate:"required"`
	Content []byte `json:"content"`
}
