// Package skill bridges mosaic's skills into Claude Code. It owns only the links that
// are direct children of Claude Code's skill folder and lead into the canonical root.
package skill

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// State says how a name stands in Claude Code's skill folder.
type State string

// The states.
const (
	// Registered means that its link leads to the skill.
	Registered State = "registered"
	// Unregistered means that nothing has the name.
	Unregistered State = "unregistered"
	// Dangling means a link to a missing place inside the canonical root.
	Dangling State = "dangling"
	// Misdirected means a link to something else inside the canonical root.
	Misdirected State = "misdirected"
	// Foreign means a file, a folder, or a link that leaves the canonical root.
	Foreign State = "foreign"
	// BadName means that the name cannot be registered.
	BadName State = "invalid-name"
)

// Skill is one name, with what stands under it.
type Skill struct {
	// Name is quoted and escaped if State is BadName.
	Name  string `json:"name" view:"column"`
	State State  `json:"state" view:"column"`
	// Changed says that this call brought the state about.
	Changed bool `json:"changed" view:"column"`
	// Path is the name's place in Claude Code's skill folder.
	Path string `json:"path,omitzero" view:"flex"`
}

// Entry is what has a name in Claude Code's skill folder. The zero value is nothing.
type Entry struct {
	Exists bool
	// Target is a link's absolute target, taken as text. It is "" for anything else.
	Target string
	// Dangling says that nothing is at a link's target.
	Dangling bool
	// Resolved is where a live link ends.
	Resolved string
}

// Folders is the canonical root and Claude Code's skill folder.
type Folders interface {
	// Survey lists both.
	Survey() (Survey, error)
	// Link makes a link to the skill. It reports false if the name is taken.
	Link(name string) (bool, error)
	// Unlink removes the link if it still is as seen, and otherwise reports false.
	Unlink(name string, seen Entry) (bool, error)
}

// Survey is the content of both folders at one time.
type Survey struct {
	// Root is the canonical root, RealRoot the same without links, and Dir Claude Code's folder.
	Root, RealRoot, Dir string
	// Skills names the real folders in Root.
	Skills []string
	// Bare names those of them that have no SKILL.md.
	Bare []string
	// Entries holds what is in Dir, by name.
	Entries map[string]Entry
}

// NameRule describes a valid name.
const NameRule = `must start with a letter or digit, hold only letters, digits, "-", "_" and single dots, and have at most 255 of them`

// ValidName reports whether name follows NameRule.
func ValidName(name string) bool {
	const punctuation = "._-"
	foreign := func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune(punctuation, r)
	}
	return name != "" && len(name) <= 255 && !strings.ContainsFunc(name, foreign) && !strings.ContainsAny(name[:1], punctuation) && !strings.Contains(name, "..")
}

// reserved reports whether Claude Code keeps the name for the skills that it downloads.
func reserved(name string) bool { return strings.EqualFold(name, "synced") }

func inside(target, root string) bool { return strings.HasPrefix(target, root+"/") }

func (s Survey) state(name string) State {
	switch e := s.Entries[name]; {
	case !e.Exists:
		return Unregistered
	case e.Dangling && (inside(e.Target, s.Root) || inside(e.Target, s.RealRoot)):
		return Dangling
	case e.Resolved == path.Join(s.RealRoot, name):
		return Registered
	case inside(e.Resolved, s.RealRoot):
		return Misdirected
	}
	return Foreign
}

func (s Survey) skill(name string) Skill {
	if !ValidName(name) || reserved(name) {
		return Skill{Name: strconv.QuoteToASCII(name), State: BadName}
	}
	return Skill{Name: name, State: s.state(name), Path: path.Join(s.Dir, name)}
}

// all returns every canonical skill, and every other link that leads into the root.
func (s Survey) all() []Skill {
	names := slices.Clone(s.Skills)
	for name := range s.Entries {
		if ValidName(name) && s.state(name) != Foreign {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var skills []Skill
	for _, name := range slices.Compact(names) {
		skills = append(skills, s.skill(name))
	}
	return skills
}
