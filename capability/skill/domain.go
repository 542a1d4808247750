package skill

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

// NameInput names a skill.
type NameInput struct {
	Name string `json:"name" role:"target,positional" validate:"required" help:"The skill's folder in ~/.config/mosaic/skills"`
}

// Canonicalize refuses a bad name before any file is touched.
func (in *NameInput) Canonicalize() error {
	if reserved(in.Name) {
		return capability.Field{Name: "name"}.Invalid("is one that Claude Code keeps for itself; rename the skill")
	}
	if !ValidName(in.Name) {
		return capability.Field{Name: "name"}.Invalid(NameRule)
	}
	return nil
}

// change completes the spec of a capability that changes links. An agent does not choose its own skills.
func change(spec capability.Spec) capability.Spec {
	spec.Effect, spec.Idempotency = capability.BoundedMutation, capability.ProviderNative
	spec.Place, spec.Access, spec.NotATool = capability.OnSeat, policy.Anyone, true
	return spec
}

// List shows every skill and how it stands.
var List = capability.Define(capability.Spec{
	ID: "skill.list", Summary: "List the skills, and whether Claude Code has each",
	Examples: []string{"mosaic skill list"},
	Effect:   capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(_ context.Context, folders Folders, page capability.Page) (capability.List[Skill], error) {
	survey, err := folders.Survey()
	return capability.Paged(survey.all(), page), err
})

// Register links one skill.
var Register = capability.Define(change(capability.Spec{
	ID: "skill.register", Summary: "Link a skill into Claude Code",
	Description: "It repairs a dangling link of mosaic's, and replaces nothing else.",
	Examples:    []string{"mosaic skill register mosaic"},
}), func(ctx context.Context, folders Folders, in NameInput) (Skill, error) {
	b, err := open(folders)
	if err != nil {
		return Skill{}, err
	}
	if !b.has(in.Name) {
		return Skill{}, b.unknown(in.Name)
	}
	return b.register(ctx, b.skill(in.Name))
})

func (b bridge) unknown(name string) error {
	var names []string
	for _, known := range b.Skills {
		names = append(names, b.skill(known).Name)
	}
	return envelope.Invalid.New("skill.unknown", "%s has no folder named %s; %s", b.Root, name, suggest.Hint(name, names)).At("name")
}

// Unregister removes one link.
var Unregister = capability.Define(change(capability.Spec{
	ID: "skill.unregister", Summary: "Remove a skill's link from Claude Code",
	Description: "It removes only a link that leads into ~/.config/mosaic/skills. The skill stays there, and the next sync links it again.",
	Examples:    []string{"mosaic skill unregister mosaic"},
}), func(_ context.Context, folders Folders, in NameInput) (Skill, error) {
	b, err := open(folders)
	if err != nil {
		return Skill{}, err
	}
	if !b.has(in.Name) && b.state(in.Name) == Unregistered {
		return Skill{}, b.unknown(in.Name)
	}
	return b.unregister(b.skill(in.Name))
})

// Sync links every skill. A conflict is a diagnostic, and does not change the verdict.
var Sync = capability.Define(change(capability.Spec{
	ID: "skill.sync", Summary: "Link every skill into Claude Code",
	Description: "It also removes mosaic's links to skills that are gone. A conflict is reported, and the other skills still register.",
	Examples:    []string{"mosaic skill sync"},
}), func(ctx context.Context, folders Folders, _ capability.None) (capability.List[Skill], error) {
	b, err := open(folders)
	if err != nil {
		return capability.List[Skill]{}, err
	}
	skills := b.all()
	var problems []error
	for i, s := range skills {
		if skills[i], err = b.reconcile(ctx, s); envelope.CodeOf(err) == conflictCode {
			capability.Current(ctx).Add(envelope.Classify(err, envelope.Failed).Diagnostic)
		} else {
			problems = append(problems, err)
		}
	}
	return capability.Paged(skills, capability.Everything), envelope.Join(problems...)
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"skill": "Give Claude Code the skills in ~/.config/mosaic/skills"},
	Capabilities: []capability.Entry{List, Register, Unregister, Sync},
}
