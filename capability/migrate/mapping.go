package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Mapping leads one use of an old script to a capability. Its arguments go to slots,
// which are written as "field" for a value, "@field" for the name of a file that holds
// a text, and "field=value" for a constant. "format" is a field of every capability.
type Mapping struct {
	// Script is the path below the tree.
	Script string `json:"script"`
	// When has the first arguments that select this mapping, for a script with subcommands.
	When       []string `json:"when,omitzero"`
	Capability string   `json:"capability"`
	// Flags gives the slot of each old flag, and Positional that of each other argument.
	Flags      map[string]string `json:"flags,omitzero"`
	Positional []string          `json:"positional,omitzero"`
	// Defaults has values for the fields that no argument fills. A text's "-" is standard input.
	Defaults map[string]string `json:"defaults,omitzero"`
	// Exits replaces the old exit code of some verdicts. See ExitCode.
	Exits map[envelope.Status]int `json:"exits,omitzero"`
	// RemovalIssue says where the end of the shim is tracked.
	RemovalIssue string `json:"removalIssue,omitzero"`
	// Expires is the last day, in UTC, on which the shim works.
	Expires string `json:"expires,omitzero"`
	// Wave replaces the wave that follows from the capability.
	Wave int `json:"wave,omitzero"`
}

// ExitCode returns the old script's code for a verdict: 0 for success, 2 for what may
// have arrived and must not be sent again, such as an unsubmitted message, and else 1.
func (m Mapping) ExitCode(status envelope.Status) int {
	if code, ok := m.Exits[status]; ok {
		return code
	}
	switch status {
	case envelope.Succeeded:
		return 0
	case envelope.Uncertain:
		return 2
	}
	return 1
}

// Expired reports whether the shim's last day has passed.
func (m Mapping) Expired(now time.Time) bool {
	return m.Expires != "" && now.UTC().Format(time.DateOnly) > m.Expires
}

// Replacement returns the command that takes the script's place.
func (m Mapping) Replacement(catalog capability.Catalog) string {
	if d := catalog.Lookup(m.Capability); d != nil {
		return "mosaic " + d.Path
	}
	return m.Capability
}

func (m Mapping) check(catalog capability.Catalog) error {
	d := catalog.Lookup(m.Capability)
	_, badDate := time.Parse(time.DateOnly, m.Expires)
	switch {
	case !fs.ValidPath(m.Script) || m.Script == "." || strings.HasPrefix(m.Script, "~"):
		return errors.New("script must be a path below the tree, such as git/issue-list.sh")
	case d == nil:
		return fmt.Errorf("no capability has the id %.60q; %s", m.Capability, suggest.Hint(m.Capability, catalog.IDs()))
	case d.NotATool:
		return fmt.Errorf("%s runs commands, handles credentials or is for people only, so nothing is mapped to it; call it directly", d.ID)
	case m.Wave < 0 || m.Wave > lastWave:
		return fmt.Errorf("wave must be 1 to %d", lastWave)
	case m.Expires != "" && badDate != nil:
		return errors.New("expires must be a day such as 2027-06-30")
	}
	for status, code := range m.Exits {
		if !status.Known() || code < 0 || code > 255 || (code == 0) != (status == envelope.Succeeded) {
			return errors.New("exits must give verdicts a code up to 255, and 0 to succeeded alone")
		}
	}
	return m.checkSlots(d)
}

func (m Mapping) checkSlots(d *capability.Definition) error {
	for flag := range m.Flags {
		if len(flag) < 2 || flag[0] != '-' || flag == "--" {
			return fmt.Errorf("the flag %.40q must start with a hyphen", flag)
		}
	}
	for _, text := range slices.Concat(slices.Sorted(maps.Values(m.Flags)), m.Positional, slices.Sorted(maps.Keys(m.Defaults))) {
		if _, err := parseSlot(d, text); err != nil {
			return err
		}
	}
	return nil
}

// slot is where an old argument goes.
type slot struct {
	capability.Field
	constant     string
	fixed, named bool
}

func parseSlot(d *capability.Definition, text string) (s slot, err error) {
	text, s.named = strings.CutPrefix(text, "@")
	text, s.constant, s.fixed = strings.Cut(text, "=")
	fields := append(slices.Clone(d.Fields()), capability.Field{Name: "format", Flag: "format"})
	var names []string
	for _, s.Field = range fields {
		if s.Name == text || s.Flag == text {
			if s.named && s.Role != capability.Input {
				return s, fmt.Errorf("%s is no text, so it is not read from a file; drop the @", s.Name)
			}
			return s, nil
		}
		names = append(names, s.Name)
	}
	return s, fmt.Errorf("%s has no field %.40q; %s", d.ID, text, suggest.Hint(text, names))
}
