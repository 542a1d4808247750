package persona

import (
	"context"
	"strings"
	"unicode"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// Shelf holds the user's documents.
type Shelf interface {
	Path(name Name) string
	// Read returns a document's text, or its template and false.
	Read(name Name) (text string, exists bool, err error)
	// Change replaces what Read would return with what edit makes of it, in one step. It
	// leaves an existing file alone if the text is the same.
	Change(ctx context.Context, name Name, edit func(text string) (string, error)) error
}

// Document is one document as it stands.
type Document struct {
	Name Name   `json:"name"`
	Path string `json:"path"`
	// Exists is false while Content is only the template.
	Exists  bool              `json:"exists"`
	Fields  map[string]string `json:"fields"`
	Content string            `json:"content"`
}

// Shown holds documents.
type Shown struct {
	Documents []Document `json:"documents"`
}

// Text implements capability.Texter.
func (s Shown) Text() string {
	if len(s.Documents) == 1 {
		return s.Documents[0].Content
	}
	var parts []string
	for _, d := range s.Documents {
		parts = append(parts, "==> "+d.Path+" <==\n"+d.Content)
	}
	return strings.Join(parts, "\n")
}

// ShowInput selects documents.
type ShowInput struct {
	Document Name `json:"document" role:"argument,positional" validate:"omitempty" help:"soul, user or tools (default: all three)"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *ShowInput) Canonicalize() (err error) {
	if in.Document != "" {
		in.Document, err = ParseName(string(in.Document))
	}
	return err
}

// Show prints documents.
var Show = capability.Define(capability.Spec{
	ID: "config.show", Summary: "Show the SOUL, USER and TOOLS documents",
	Examples: []string{"mosaic config show", "mosaic config show soul"},
	Effect:   capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, shelf Shelf, in ShowInput) (shown Shown, err error) {
	for _, name := range Names() {
		if in.Document != "" && in.Document != name {
			continue
		}
		d := Document{Name: name, Path: shelf.Path(name), Fields: map[string]string{}}
		if d.Content, d.Exists, err = shelf.Read(name); err != nil {
			return shown, err
		}
		if !d.Exists {
			capability.Current(ctx).Note("config.template", "%s does not exist, so its template is shown; `mosaic install` writes it", name.File())
		}
		for _, f := range fieldsOf(d.Content) {
			d.Fields[f.key] = valueOf(d.Content, f.key)
		}
		shown.Documents = append(shown.Documents, d)
	}
	return shown, nil
})

// SetInput gives one field a value.
type SetInput struct {
	Key   string  `json:"key" role:"argument,positional" validate:"required" help:"A document and its field, such as user.timezone"`
	Value *string `json:"value" role:"argument,positional" validate:"required" help:"One line of text; it may be empty"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *SetInput) Canonicalize() error {
	in.Key = strings.ToLower(strings.TrimSpace(in.Key))
	document, _, dotted := strings.Cut(in.Key, ".")
	if !dotted {
		return capability.Field{Name: "key"}.Invalid("must be a document and its field, such as user.timezone")
	}
	if _, err := ParseName(document); err != nil {
		return err
	}
	return CheckValue("value", in.Value)
}

// CheckValue trims a field's value, and refuses one that is not a single line.
func CheckValue(input string, value *string) error {
	if *value = strings.TrimSpace(*value); strings.ContainsFunc(*value, unicode.IsControl) {
		return capability.Field{Name: input}.Invalid("must be one line; write more with `mosaic config edit`")
	}
	return nil
}

// Changed says what Set did.
type Changed struct {
	Path  string `json:"path"`
	Key   string `json:"key"`
	Was   string `json:"was"`
	Value string `json:"value"`
}

// Set changes one field. It is not a tool: an agent does not rewrite who it is.
var Set = capability.Define(capability.Spec{
	ID: "config.set", Summary: "Set one field of the SOUL, USER or TOOLS document",
	Description: "A field is a line such as `- Timezone: UTC`. The rest of the document stays as it is.",
	Examples:    []string{"mosaic config set user.timezone Europe/Oslo"},
	Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative,
	Place: capability.OnSeat, Access: policy.Anyone, NotATool: true,
}, func(ctx context.Context, shelf Shelf, in SetInput) (Changed, error) {
	document, key, _ := strings.Cut(in.Key, ".")
	name := Name(document)
	done := Changed{Path: shelf.Path(name), Key: in.Key, Value: *in.Value}
	err := shelf.Change(ctx, name, func(text string) (string, error) {
		done.Was = valueOf(text, key)
		return name.with(text, key, *in.Value)
	})
	return done, err
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"config": "Manage the SOUL, USER and TOOLS documents"},
	Capabilities: []capability.Entry{Show, Set},
}
