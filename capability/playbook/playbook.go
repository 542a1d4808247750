// Package playbook keeps the skills of the gateway's agent: instructions that an admin
// installs, and that the agent reads when a task calls for them.
package playbook

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Skill is a set of instructions.
type Skill struct {
	ID      string `json:"id"`
	Name    string `json:"name" view:"column"`
	Enabled bool   `json:"enabled" view:"column"`
	// Description tells the agent when to read it.
	Description string `json:"description" view:"flex"`
	// Content is left out of lists and of what a write returns.
	Content   string    `json:"content,omitzero" view:"block"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// Shelf stores skills. Each is found by its id or its name, or is NotFound.
type Shelf interface {
	Skill(ctx context.Context, idOrName string) (Skill, error)
	// Skills returns up to limit of them by name, without their content.
	Skills(ctx context.Context, limit int) ([]Skill, error)
	// AddSkill reports whether the name was free.
	AddSkill(ctx context.Context, skill Skill) (bool, error)
	ChangeSkill(ctx context.Context, idOrName string, change func(*Skill)) (Skill, error)
	RemoveSkill(ctx context.Context, id string) error
}

// NotFound is the error for a skill that is not installed.
func NotFound() error {
	return envelope.Failed.New("skill.not_found", "there is no such skill; see `mosaic agent skill list`").At("id")
}

// Advertise returns the part of the agent's instructions that names the enabled skills.
func Advertise(ctx context.Context, shelf Shelf) string {
	skills, _ := shelf.Skills(ctx, capability.MaxItems) // a store that is down fails the reply anyway
	var lines strings.Builder
	for _, skill := range skills {
		if skill.Enabled {
			fmt.Fprintf(&lines, "\n- %s: %s", skill.Name, skill.Description)
		}
	}
	if lines.Len() == 0 {
		return ""
	}
	return "\n\nWhen one of these skills fits the task, first read it with " + capability.ToolName(View.ID) + ":" + lines.String()
}

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"agent skill": "Manage the skills of the gateway's agent"},
	Capabilities: []capability.Entry{List, View, Install, Update, Remove},
}

func reading(verb, route, summary, example string) capability.Spec {
	return capability.Spec{
		ID: "agent.skill." + verb, Route: route, Summary: summary, Examples: []string{"mosaic agent skill " + verb + example},
		Effect: capability.Read, Access: policy.Users, Place: capability.InStore,
	}
}

func changing(verb, route, summary, example string) capability.Spec {
	s := reading(verb, route, summary, example)
	s.Effect, s.Idempotency, s.Access, s.Destructive = capability.PrivilegedMutation, capability.ProviderNative, policy.Operators, verb != "install"
	return s
}

// List lists the skills.
var List = capability.Define(reading("list", "GET /api/skills", "List the installed skills", ""),
	func(ctx context.Context, shelf Shelf, in capability.Page) (capability.List[Skill], error) {
		skills, err := shelf.Skills(ctx, in.Max()+1)
		return capability.Peeked(skills, in), err
	})

// Ref names a skill.
type Ref struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=100" help:"The skill's name or id"`
}

// View reads a skill. Only an admin can read one that is disabled.
var View = capability.Define(reading("view", "GET /api/skills/{id}", "Read a skill", " release-notes"),
	func(ctx context.Context, shelf Shelf, in Ref) (Skill, error) {
		skill, err := shelf.Skill(ctx, in.ID)
		if err == nil && !skill.Enabled && !capability.Current(ctx).Actor.Administers() {
			return Skill{}, envelope.Failed.New("skill.disabled", "the skill %s is disabled", skill.Name)
		}
		return skill, err
	})

// InstallInput is a new skill.
type InstallInput struct {
	Name        string             `json:"name" role:"target,positional" validate:"required,max=64" help:"The skill's name"`
	Description string             `json:"description" role:"argument" validate:"required,max=1000" help:"When the agent should use it"`
	Enabled     *bool              `json:"enabled" role:"argument" default:"true" help:"Offer it to the agent"`
	Content     capability.Private `json:"content" role:"input" validate:"required" help:"Its instructions, in Markdown"`
}

// Canonicalize checks the name.
func (in *InstallInput) Canonicalize() error {
	if !registry.ValidInstanceName(in.Name) {
		return capability.Field{Name: "name"}.Invalid("must be " + registry.InstanceNameRule)
	}
	return nil
}

// Install adds a skill.
var Install = capability.Define(changing("install", "POST /api/skills", "Install a skill", ` release-notes --description "Writing release notes" --input SKILL.md`),
	func(ctx context.Context, shelf Shelf, in InstallInput) (Skill, error) {
		skill := Skill{envelope.NewID(), in.Name, *in.Enabled, in.Description, string(in.Content), time.Now().UTC().Truncate(time.Second)}
		added, err := shelf.AddSkill(ctx, skill)
		if skill.Content = ""; err == nil && !added {
			err = envelope.Failed.New("skill.exists", "there is a skill named %s; use `mosaic agent skill update`", in.Name).At("name")
		}
		return skill, err
	})

// UpdateInput changes what it gives.
type UpdateInput struct {
	Ref
	Description *string             `json:"description" role:"argument" validate:"omitnil,min=1,max=1000" help:"When the agent should use it"`
	Enabled     *bool               `json:"enabled" role:"argument" help:"Offer it to the agent"`
	Content     *capability.Private `json:"content" role:"input" help:"Its instructions, in Markdown"`
}

// Update changes a skill.
var Update = capability.Define(changing("update", "PATCH /api/skills/{id}", "Change, enable or disable a skill", " release-notes --enabled=false"),
	func(ctx context.Context, shelf Shelf, in UpdateInput) (Skill, error) {
		switch {
		case in.Content != nil && in.Content.Blank():
			return Skill{}, capability.Field{Name: "content"}.Invalid("is empty; leave it out to keep the instructions")
		case in.Content == nil && in.Description == nil && in.Enabled == nil:
			return Skill{}, envelope.Invalid.New("input.invalid", "nothing to change was given; see --help for the flags")
		}
		skill, err := shelf.ChangeSkill(ctx, in.ID, func(s *Skill) {
			s.Description, s.Enabled = *cmp.Or(in.Description, &s.Description), *cmp.Or(in.Enabled, &s.Enabled)
			s.Content, s.UpdatedAt = *cmp.Or((*string)(in.Content), &s.Content), time.Now().UTC().Truncate(time.Second)
		})
		skill.Content = ""
		return skill, err
	})

// Remove deletes a skill.
var Remove = capability.Define(changing("remove", "DELETE /api/skills/{id}", "Remove a skill", " release-notes"),
	func(ctx context.Context, shelf Shelf, in Ref) (Skill, error) {
		skill, err := shelf.Skill(ctx, in.ID)
		if skill.Content = ""; err != nil {
			return skill, err
		}
		return skill, shelf.RemoveSkill(ctx, skill.ID)
	})
