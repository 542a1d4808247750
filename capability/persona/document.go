// Package persona manages the three documents in which a user tells agents who they are,
// whom they work for, and what the machine has: SOUL.md, USER.md and TOOLS.md. They are
// free Markdown, in which a line such as "- Name: Ada" is a field.
package persona

import (
	_ "embed" // for the templates
	"regexp"
	"strings"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Name is a document's name.
type Name string

// The documents.
const (
	Soul  Name = "soul"
	User  Name = "user"
	Tools Name = "tools"
)

var (
	//go:embed templates/SOUL.md
	soulTemplate string
	//go:embed templates/USER.md
	userTemplate string
	//go:embed templates/TOOLS.md
	toolsTemplate string
)

// Names lists the documents.
func Names() []Name { return []Name{Soul, User, Tools} }

// ParseName returns the document that text names, as "soul" or as "SOUL.md".
func ParseName(text string) (Name, error) {
	name := Name(strings.TrimSuffix(strings.ToLower(text), ".md"))
	if name.Template() == "" {
		return "", envelope.Invalid.New("config.unknown_document", "no document is named %.40q; %s; for config.json, see `mosaic registry show`",
			text, suggest.Hint(string(name), []string{"soul", "user", "tools"}))
	}
	return name, nil
}

// File returns the document's file name.
func (n Name) File() string { return strings.ToUpper(string(n)) + ".md" }

// Template returns the document's first text.
func (n Name) Template() string {
	return map[Name]string{Soul: soulTemplate, User: userTemplate, Tools: toolsTemplate}[n]
}

// field is where one value stands in a text.
type field struct {
	key, label string
	// start is just past the colon, and end is at the line's end.
	start, end int
}

func (f field) value(text string) string { return strings.TrimSpace(text[f.start:f.end]) }

func fieldsOf(text string) (fields []field) {
	line := regexp.MustCompile(`(?m)^[-*] +(\**(\pL[\pL\d -]{0,39}?)\**:\**)((?:[ \t][^\r\n]*)?)\r?$`)
	for _, at := range line.FindAllStringSubmatchIndex(text, -1) {
		label := text[at[4]:at[5]]
		fields = append(fields, field{strings.ReplaceAll(strings.ToLower(label), " ", "-"), label, at[6], at[7]})
	}
	return fields
}

func find(text, key string) (field, bool) {
	for _, f := range fieldsOf(text) {
		if f.key == key {
			return f, true
		}
	}
	return field{}, false
}

// valueOf returns a field's value, or "".
func valueOf(text, key string) string {
	f, _ := find(text, key)
	return f.value(text)
}

// with returns text with one field set, and all else as it is. A field that only the
// template has is added at the end.
func (n Name) with(text, key, value string) (string, error) {
	value = strings.TrimRight(" "+value, " ")
	if f, ok := find(text, key); ok {
		return text[:f.start] + value + text[f.end:], nil
	}
	f, ok := find(n.Template(), key)
	if !ok {
		var keys []string
		for _, f := range fieldsOf(n.Template()) {
			keys = append(keys, f.key)
		}
		return "", envelope.Invalid.New("config.unknown_field", "%s has no field %.40q (`mosaic config edit %s` can add one); %s", n.File(), key, n, suggest.Hint(key, keys)).At("key")
	}
	ending := "\n"
	if strings.Contains(text, "\r\n") {
		ending = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += ending
	}
	return text + "- " + f.label + ":" + value + ending, nil
}
