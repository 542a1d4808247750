package migrate

import (
	"bytes"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/shellword"
)

// ShimHead is how every shim starts. The line after it carries the format's version.
const ShimHead = "#!/bin/sh\n# A shim, written by `mosaic migrate shim install`. Add no new caller.\n"

const mappingsPrefix = "# mosaic-shim-v1 "

// Shim is the mappings of one script. A shim holds its own, so that it needs no other
// file, and so that pins of the tree cover what it does. It is never empty.
type Shim []Mapping

// Script returns the shim's path below the tree.
func (s Shim) Script() string { return s[0].Script }

// Text returns the shim as a shell script that starts program.
func (s Shim) Text(catalog capability.Catalog, program string) []byte {
	text := []byte(ShimHead)
	for _, m := range s {
		text = fmt.Appendf(text, "# Use `%s` instead. Its removal is tracked in %q.\n", m.Replacement(catalog), m.RemovalIssue)
	}
	mappings, _ := json.Marshal(s, capability.OutputOptions) // plain data always marshals
	return fmt.Appendf(text, "%s%s\nexec %s migrate shim run -- \"$0\" \"$@\"\n", mappingsPrefix, mappings, shellword.Quote(program))
}

// ParseShim reads what Text wrote.
func ParseShim(text []byte) (s Shim, ok bool) {
	_, rest, _ := bytes.Cut(text, []byte("\n"+mappingsPrefix))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	ok = bytes.HasPrefix(text, []byte(ShimHead)) && json.Unmarshal(line, &s) == nil && len(s) > 0
	return s, ok
}

// Deprecation is the line of JSON that a shim writes to standard error.
type Deprecation struct {
	SchemaVersion int    `json:"schemaVersion"`
	Code          string `json:"code"`
	Script        string `json:"script"`
	Replacement   string `json:"replacement"`
	RemovalIssue  string `json:"removalIssue"`
	Expires       string `json:"expires,omitzero"`
}

// Deprecation returns the mapping's line.
func (m Mapping) Deprecation(catalog capability.Catalog) Deprecation {
	return Deprecation{1, "shim.deprecated", m.Script, m.Replacement(catalog), m.RemovalIssue, m.Expires}
}

// Calls counts how often one caller has run one shim.
type Calls struct {
	Version int       `json:"version"`
	Script  string    `json:"script"`
	Caller  string    `json:"caller"`
	Count   int       `json:"count"`
	Last    time.Time `json:"last"`
}
