package brain

import (
	"strings"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups: map[string]string{"brain": "Keep projects and tasks", "brain project": "Group missions and tasks", "brain task": "Create and change tasks"},
	Capabilities: []capability.Entry{
		ProjectCreate, ProjectList, ProjectView, ProjectUpdate, ProjectDelete,
		TaskCreate, TaskList, TaskView, TaskUpdate, TaskDelete,
	},
}

// Reads completes the spec of a read that shows each caller only what it may see.
func Reads(spec capability.Spec) capability.Spec {
	spec.Effect, spec.Place, spec.Access = capability.Read, capability.InStore, policy.Users
	return spec
}

// Writes does the same for a write, which must be safe to repeat.
func Writes(spec capability.Spec) capability.Spec {
	spec = Reads(spec)
	spec.Effect, spec.Idempotency = capability.BoundedMutation, capability.ProviderNative
	return spec
}

// IDInput names a record.
type IDInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=128" help:"Its id"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *IDInput) Canonicalize() error {
	in.ID = strings.TrimSpace(in.ID)
	return nil
}

// Texts is embedded in the input of a call that makes a record.
type Texts struct {
	Title       string             `json:"title" role:"argument" validate:"required" help:"One line that names it"`
	Description capability.Private `json:"description" role:"input" help:"What it is about; an agent gets a task's as its brief"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *Texts) Canonicalize() error { return CheckTitle(&in.Title) }

// Edits is embedded in the input of an update.
type Edits struct {
	Title             *string             `json:"title" role:"argument" help:"A new title"`
	Description       *capability.Private `json:"description" role:"input" help:"A new description"`
	RemoveDescription bool                `json:"remove_description" role:"argument" help:"Erase its description"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *Edits) Canonicalize() error {
	if in.Title == nil {
		return nil
	}
	return CheckTitle(in.Title)
}

// Apply makes the edits that were given. An empty text, as from a command that failed in a pipe, erases nothing.
func (in Edits) Apply(title, description *string) error {
	set(title, in.Title)
	switch {
	case in.Description != nil && !in.Description.Blank():
		*description = string(*in.Description)
		return check(!in.RemoveDescription, "description", "cannot be set and removed at once; keep one")
	case in.RemoveDescription:
		*description = ""
	}
	return check(in.Description == nil || *description == "", "description", "is empty; leave it out to keep the text, or pass --remove-description to erase it")
}

// set takes a zero for a value that was not given, since some clients fill in every field.
func set[T comparable](field, given *T) {
	var zero T
	if given != nil && *given != zero {
		*field = *given
	}
}

// Deleted names a record that is gone.
type Deleted struct {
	ID      string `json:"id"`
	Deleted bool   `json:"deleted"`
}
