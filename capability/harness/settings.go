package harness

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/sjson"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// settings is the part of Claude Code's settings, and of Codex's hooks.json, that mosaic reads.
type settings struct {
	Permissions permissions                 `json:"permissions"`
	Hooks       map[string][]jsontext.Value `json:"hooks"`
	NoHooks     bool                        `json:"disableAllHooks"`
	// Added lists the rules that mosaic put there, and so may take away again. It lives in
	// the same file, so that the two cannot part.
	Added added `json:"mosaicAdded"`
	// Other holds the keys that are the user's alone.
	Other jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

type permissions struct {
	Allow []string       `json:"allow"`
	Deny  []string       `json:"deny"`
	Other jsontext.Value `json:",embed"` //nolint:staticcheck // it does not know this option
}

type added struct {
	SchemaVersion int      `json:"schemaVersion"`
	Allow         []string `json:"allow"`
	Deny          []string `json:"deny"`
}

// document is a JSON file under edit. Its other keys keep their order and spelling.
type document struct {
	settings
	original, text []byte
	err            error
}

func parseSettings(text []byte) *document {
	doc := &document{original: text, text: text}
	if len(bytes.TrimSpace(text)) == 0 {
		doc.text = []byte("{}")
	}
	if doc.err = textfile.JSON(doc.text, &doc.settings); doc.err == nil && jsontext.Value(doc.text).Kind() != '{' {
		doc.err = errors.New("the document must be an object")
	}
	return doc
}

func set[T any](doc *document, key string, value T) {
	var raw []byte
	if doc.err == nil {
		raw, doc.err = json.Marshal(value)
	}
	if doc.err == nil {
		doc.text, doc.err = sjson.SetRawBytes(doc.text, key, raw)
	}
}

func (doc *document) result() ([]byte, error) {
	if doc.err != nil || bytes.Equal(doc.text, doc.original) {
		return doc.original, doc.err
	}
	text, err := jsontext.AppendFormat(nil, bytes.TrimSpace(doc.text), jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true))
	return append(text, '\n'), err
}

// claudeSettings is an edit.
func (r Rules) claudeSettings(text []byte) ([]byte, error) {
	var allow []string
	for _, d := range r.unasked() {
		allow = append(allow, "Bash(mosaic "+d.Path+" *)", "mcp__mosaic__"+capability.ToolName(d.ID))
	}
	deny := []string{"Bash(tea *)"}
	for _, d := range r.Refused {
		deny = append(deny, "Bash(mosaic "+d.Path+" *)")
	}
	doc := parseSettings(text)
	if doc.Added.SchemaVersion > 1 {
		return nil, errors.New("a newer mosaic wrote its mosaicAdded key")
	}
	now := added{1, doc.permit("allow", doc.Permissions.Allow, doc.Added.Allow, allow), doc.permit("deny", doc.Permissions.Deny, doc.Added.Deny, deny)}
	doc.addHooks()
	if !slices.Equal(now.Allow, doc.Added.Allow) || !slices.Equal(now.Deny, doc.Added.Deny) {
		set(doc, "mosaicAdded", now)
	}
	return doc.result()
}

// permit brings one list of rules up to date, and returns those that are now mosaic's.
// A rule that the user wrote stays the user's, even if mosaic wants it too.
func (doc *document) permit(key string, have, ours, want []string) (added []string) {
	rules := slices.DeleteFunc(slices.Clone(have), func(rule string) bool { return slices.Contains(ours, rule) && !slices.Contains(want, rule) })
	for _, rule := range want {
		missing := !slices.Contains(rules, rule)
		if missing {
			rules = append(rules, rule)
		}
		if missing || slices.Contains(ours, rule) {
			added = append(added, rule)
		}
	}
	if !slices.Equal(rules, have) {
		set(doc, "permissions."+key, rules)
	}
	return added
}
