package skill

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// bridge changes the folders on the strength of a survey. Each change is conditional, so
// a survey that has gone stale costs only a conflict.
type bridge struct {
	Survey
	folders Folders
}

func open(folders Folders) (bridge, error) {
	survey, err := folders.Survey()
	return bridge{survey, folders}, err
}

func (b bridge) has(name string) bool { return slices.Contains(b.Skills, name) }

func (b bridge) reconcile(ctx context.Context, s Skill) (Skill, error) {
	switch {
	case b.has(s.Name) || s.State == BadName:
		return b.register(ctx, s)
	case s.State == Dangling:
		return b.unregister(s)
	}
	return s, nil // a second name that the user gave to a skill
}

func (b bridge) register(ctx context.Context, s Skill) (_ Skill, err error) {
	if slices.Contains(b.Bare, s.Name) {
		capability.Current(ctx).Note("skill.incomplete", "%s/%s has no SKILL.md, so no agent loads it until you write that file", b.Root, s.Name)
	}
	switch s.State {
	case Registered:
		return s, nil
	case Dangling:
		if s, err = b.unregister(s); err != nil {
			return s, err
		}
	case Foreign, Misdirected, BadName:
		return s, b.conflict(s)
	case Unregistered:
	}
	linked, err := b.folders.Link(s.Name)
	return b.settle(s, Registered, linked, err)
}

func (b bridge) unregister(s Skill) (Skill, error) {
	switch s.State {
	case Unregistered:
		return s, nil
	case Foreign, BadName:
		return s, b.conflict(s)
	case Registered, Dangling, Misdirected:
	}
	removed, err := b.folders.Unlink(s.Name, b.Entries[s.Name])
	return b.settle(s, Unregistered, removed, err)
}

func (b bridge) settle(s Skill, wanted State, done bool, err error) (Skill, error) {
	if err != nil {
		return s, err
	}
	if done {
		s.State, s.Changed = wanted, true
		return s, nil
	}
	now, err := b.folders.Survey() // someone else was quicker, perhaps another sync
	if err != nil {
		return s, err
	}
	if s.State = now.state(s.Name); s.State == wanted {
		return s, nil
	}
	return s, b.conflict(s)
}

const conflictCode = "skill.conflict"

func (b bridge) conflict(s Skill) error {
	if s.State == BadName {
		return envelope.Failed.New(conflictCode, `%s in %s cannot be a skill; rename it: a name %s, and Claude Code keeps "synced" for itself`, s.Name, b.Root, NameRule)
	}
	if s.State == Misdirected {
		return envelope.Failed.New(conflictCode, "%s leads to another skill, and is left as it is; `mosaic skill unregister %s` removes it", s.Path, s.Name)
	}
	return envelope.Failed.New(conflictCode, "%s is not mosaic's link, and is left as it is; move it away if mosaic should have the name", s.Path)
}
