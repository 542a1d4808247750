package web

import (
	"cmp"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
)

// field is one control of a form.
type field struct {
	capability.Field
	ID, Label string
	// Initial is its value in a new form, and Value the one to draw.
	Initial, Value string
	Options        []option
	Suggestions    []string
	Errors         []string

	of     *capability.Definition
	folded bool
}

type option struct{ Value, Label string }

func newField(of *capability.Definition, declared capability.Field, label string, folded bool) *field {
	label = strings.ReplaceAll(cmp.Or(label, strings.ReplaceAll(capability.Kebab(declared.Name), "-", " ")), "_", " ")
	f := &field{Field: declared, Label: capitalised(label), Initial: declared.Default, of: of, folded: folded}
	for _, choice := range declared.Choices {
		f.Options = append(f.Options, option{choice, choice})
	}
	return f
}

// Control returns "select", "textarea" or the type of an input.
func (f *field) Control() string {
	switch {
	case f.Options != nil:
		return "select"
	case f.Kind == capability.Text && f.Name != "query", f.Kind == capability.Document, f.Kind == capability.Strings && !f.Commas, f.Name == "command":
		return "textarea"
	case f.Kind == capability.Secret:
		return "password"
	case f.Kind == capability.Bool:
		return "checkbox"
	case f.Name == "email":
		return "email"
	}
	return "text"
}

// Rows is the height of a textarea.
func (f *field) Rows() int {
	if f.Role == capability.Input {
		return 5
	}
	return 2
}

// Code reports whether what is typed is not prose.
func (f *field) Code() bool { return f.Control() == "textarea" && f.Kind != capability.Text }

// Autocomplete tells a password manager what the field is for.
func (f *field) Autocomplete() string {
	switch {
	case f.Name == "email":
		return "username"
	case f.Name == "currentPassword", f.Name == "password" && f.of == account.SignIn.Definition:
		return "current-password"
	case f.Kind == capability.Secret:
		return "new-password"
	}
	return "off"
}

// Was is a fingerprint of the first value of a field that an edit may leave alone. Only a
// changed one is sent, so that two people who edit different fields keep both changes.
func (f *field) Was() string {
	if !f.Optional && f.Kind != capability.Strings {
		return ""
	}
	return fingerprint(withLineFeeds(f.Initial))
}

func withLineFeeds(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
