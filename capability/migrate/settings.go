package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
	"github.com/mosaicstack/mosaic/registry"
)

// Settings is the migration file. In its patterns * stands for any text, and a folder
// covers all that is below it. One that starts with / or ~/ is matched from the root;
// any other at every depth.
type Settings struct {
	SchemaVersion int `json:"schemaVersion"`
	// Hosts names every host that has the tree.
	Hosts     []string    `json:"hosts,omitzero"`
	Mappings  []Mapping   `json:"mappings,omitzero"`
	Protected []Protected `json:"protected,omitzero"`
	// Production has patterns for files that are production consumers, whatever their kind.
	Production []string `json:"production,omitzero"`
	// Ignore has patterns for files that a census does not read, such as logs.
	Ignore []string `json:"ignore,omitzero"`
	// Keep has patterns for further files in the tree that removal leaves in place.
	Keep []string `json:"keep,omitzero"`
}

// Protected is a consumer that only its owner may release.
type Protected struct {
	Name  string `json:"name"`
	Owner string `json:"owner"`
	// Files has patterns for its own files, and Scripts for those in the tree that it owns.
	Files   []string `json:"files,omitzero"`
	Scripts []string `json:"scripts,omitzero"`
	SignOff SignOff  `json:"signOff,omitzero"`
}

// SignOff is an owner's release.
type SignOff struct {
	By string `json:"by"`
	// Evidence says where the proof of the replacement is.
	Evidence string `json:"evidence"`
}

// SignedOff reports whether the owner, and nobody else, has released the consumer.
func (p Protected) SignedOff() bool {
	return strings.EqualFold(strings.TrimSpace(p.SignOff.By), strings.TrimSpace(p.Owner)) && strings.TrimSpace(p.SignOff.Evidence) != ""
}

// SettingsInput is embedded in each input that reads the migration file.
type SettingsInput struct {
	Migration string `json:"migration" role:"argument" help:"The migration file (default: migration.json beside config.json)"`
}

func (m Machine) settingsPath(in SettingsInput) string {
	return m.Files.Abs(cmp.Or(in.Migration, m.Host.MigrationPath()))
}

// settings reads the migration file. Only the default one may be missing.
func (m Machine) settings(in SettingsInput) (s Settings, err error) {
	file := m.settingsPath(in)
	if err = m.readJSON(file, &s); errors.Is(err, fs.ErrNotExist) && in.Migration == "" {
		return s, nil
	} else if err != nil {
		return s, err
	}
	var problems []error
	for _, problem := range s.problems(m) {
		problems = append(problems, envelope.Invalid.New("migration.invalid", "%s: %s", file, problem))
	}
	lists := [][]string{s.Production, s.Ignore}
	for _, p := range s.Protected {
		lists = append(lists, p.Files)
	}
	for _, patterns := range lists {
		for i, pattern := range patterns {
			if expanded, err := m.Host.Expand(pattern); err == nil {
				patterns[i] = expanded
			}
		}
	}
	return s, envelope.Join(problems...)
}

// SettingsOf returns what a host's migration file says, unchecked, or nothing if it cannot be read.
// It is for advice; whatever changes a file reads it strictly.
func SettingsOf(host registry.Host) (s Settings) {
	if data, _, err := host.ReadFile(host.MigrationPath()); err != nil || textfile.JSON(data, &s) != nil {
		return Settings{}
	}
	return s
}

func (s Settings) problems(m Machine) (problems []string) {
	if s.SchemaVersion != 1 {
		problems = append(problems, "schemaVersion must be 1")
	}
	rooted := func(pattern string) bool { return strings.IndexAny(pattern, "/~$") == 0 }
	if slices.ContainsFunc(s.Keep, rooted) || slices.ContainsFunc(s.Protected, func(p Protected) bool { return slices.ContainsFunc(p.Scripts, rooted) }) {
		problems = append(problems, "keep and scripts take paths below the tree, such as seat-service")
	}
	for i, p := range s.Protected {
		if p.Name == "" || strings.TrimSpace(p.Owner) == "" || len(p.Files)+len(p.Scripts) == 0 {
			problems = append(problems, fmt.Sprintf("protected[%d] needs a name, an owner, and files or scripts", i))
		}
	}
	for i, mapping := range s.Mappings {
		err := mapping.check(m.Catalog)
		if slices.ContainsFunc(s.Mappings[:i], func(o Mapping) bool { return o.Script == mapping.Script && slices.Equal(o.When, mapping.When) }) {
			err = errors.New("the script is mapped twice; tell the two apart with when")
		}
		if err != nil {
			problems = append(problems, fmt.Sprintf("mappings[%d]: %v", i, err))
		}
	}
	return problems
}

func (m Machine) readJSON(file string, v any) error {
	data, err := m.Files.Read(file)
	if err == nil {
		err = textfile.JSON(data, v)
	}
	if err != nil {
		return envelope.Invalid.New("input.unreadable", "%s: %w", file, err)
	}
	return nil
}

// mappingsOf returns the mappings of one script.
func (s Settings) mappingsOf(script string) []Mapping {
	return slices.DeleteFunc(slices.Clone(s.Mappings), func(m Mapping) bool { return m.Script != script })
}

// Replacements returns the commands that take a script's place.
func (s Settings) Replacements(catalog capability.Catalog, script string) (commands []string) {
	for _, mapping := range s.mappingsOf(script) {
		commands = append(commands, mapping.Replacement(catalog))
	}
	return slices.Compact(commands)
}

// has reports whether the file or the script belongs to the consumer.
func (p Protected) has(file, script string) bool {
	return matches(p.Files, file) || matches(p.Scripts, script)
}

// held returns why the file or the script may not be changed yet, or "".
func (s Settings) held(file, script string) string {
	for _, p := range s.Protected {
		if p.has(file, script) && !p.SignedOff() {
			return p.awaited()
		}
	}
	return ""
}

func (p Protected) awaited() string {
	return fmt.Sprintf("%s is protected, and lacks the sign-off of its owner %s", p.Name, p.Owner)
}
