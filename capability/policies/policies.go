// Package policies defines the capabilities that change and explain mosaicd's policy.
package policies

import (
	"context"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Revision is one version of the policy. Revision 0 is a new daemon's, which grants nothing.
type Revision struct {
	Revision  int       `json:"revision" view:"column"`
	CreatedAt time.Time `json:"createdAt,omitzero" view:"column"`
	Author    string    `json:"author,omitzero" view:"column"`
	Grants    int       `json:"grants" view:"column"`
	Denies    int       `json:"denies" view:"column"`
	Digest    string    `json:"digest" view:"flex"`
}

// Shown is a revision with its document.
type Shown struct {
	Revision
	Document policy.Document `json:"document"`
}

// Describe returns p as it is shown.
func Describe(p *policy.Policy, author string, at time.Time) Shown {
	return Shown{Revision{p.Revision, at, author, len(p.Document.Grants), len(p.Document.Denies), p.Digest}, p.Document}
}

// Text returns the document alone, so that it can be saved, edited and applied.
func (s Shown) Text() string {
	text, _ := json.Marshal(s.Document, json.Deterministic(true), jsontext.WithIndent("  "))
	return string(text) + "\n"
}

// Store keeps every revision.
type Store interface {
	// Current returns the policy in force.
	Current() *policy.Policy
	// Apply puts doc in force as a new revision, unless it is in force already. It is a
	// [Conflict] if the revision in force is no longer the one that it replaces.
	Apply(ctx context.Context, doc policy.Document, author string, replaces int) (Revision, error)
	// Revision returns a revision from 0 to the current one.
	Revision(ctx context.Context, number int) (Shown, error)
	// History returns up to limit revisions, newest first.
	History(ctx context.Context, limit int) ([]Revision, error)
}

// Desk is what the handlers need.
type Desk struct {
	Store   Store
	Roster  identity.Roster
	Catalog capability.Catalog
	// Forges returns the registry's instances.
	Forges func() []registry.Instance
	// Users and Servers list the gateway's accounts and the outside MCP servers.
	Users   func(ctx context.Context, limit int) ([]account.User, error)
	Servers func(ctx context.Context) ([]bridge.Server, error)
}

// revision returns the wanted revision, or for nil the one that is back steps before the current.
func (d Desk) revision(ctx context.Context, wanted *int, back int) (Shown, error) {
	current := d.Store.Current().Revision
	if wanted == nil {
		wanted = new(current - back)
	}
	if *wanted < 0 || *wanted > current {
		return Shown{}, envelope.Invalid.New("policy.unknown_revision", "the revisions are 0 to %d; see `mosaic policy history`", current).At("revision")
	}
	return d.Store.Revision(ctx, *wanted)
}

// apply is the one write of Apply and Rollback. What comes before it also runs in a dry run.
func (d Desk) apply(ctx context.Context, w *capability.Write, over Replacing, document func(context.Context) (policy.Document, error)) (Revision, error) {
	var doc policy.Document
	var current Shown
	author := capability.Current(ctx).Actor.String()
	return capability.Once(ctx, w, capability.Step[string, Revision]{
		Name: "store the policy",
		Prepare: func(ctx context.Context) (digest string, err error) {
			// Whatever is applied after this read, even before the next line, fails the Send.
			if current, err = d.revision(ctx, nil, 0); err == nil {
				doc, err = document(ctx)
			}
			if digest = policy.New(doc, 0).Digest; err == nil && digest != current.Digest {
				err = over.check(current.Revision, author)
			}
			return digest, err
		},
		Send: func(ctx context.Context, _ string) (Revision, error) {
			return d.Store.Apply(ctx, doc, author, current.Revision.Revision)
		},
		Find: func(ctx context.Context, digest string) ([]Revision, error) {
			current, err := d.revision(ctx, nil, 0)
			if err != nil || current.Digest != digest {
				return nil, err
			}
			return []Revision{current.Revision}, nil
		},
	})
}

// ApplyInput is a whole policy.
type ApplyInput struct {
	Replacing
	Document policy.Document `json:"document" role:"input" validate:"required" help:"The policy, as JSON"`
}

// Apply replaces the policy.
var Apply = capability.DefineWrite(capability.Spec{
	ID: "policy.apply", Summary: "Replace the policy",
	Description: "It holds from the next call on. A pattern that matches no capability, or an unknown key, is refused. " +
		"So is replacing another operator's revision, unless --replaces names it.",
	Examples: []string{"mosaic policy apply --input policy.json", "mosaic policy show --packaged | mosaic policy apply --input -"},
	Effect:   capability.PrivilegedMutation, Access: policy.Operators, Destructive: true, Credential: capability.ServiceCredential,
}, func(ctx context.Context, w *capability.Write, desk Desk, in ApplyInput) (Revision, error) {
	return desk.apply(ctx, w, in.Replacing, func(ctx context.Context) (policy.Document, error) {
		return in.Document, desk.check(ctx, in.Document)
	})
})

// RollbackInput names a revision.
type RollbackInput struct {
	Replacing
	Revision *int `json:"revision" role:"argument,positional" validate:"omitempty,min=0" help:"The revision to restore (default: the one before the current)"`
}

// Rollback restores an earlier policy.
var Rollback = capability.DefineWrite(capability.Spec{
	ID: "policy.rollback", Summary: "Restore an earlier policy, as a new revision",
	Examples: []string{"mosaic policy rollback", "mosaic policy rollback 3"},
	Effect:   capability.PrivilegedMutation, Access: policy.Operators, Destructive: true,
}, func(ctx context.Context, w *capability.Write, desk Desk, in RollbackInput) (Revision, error) {
	return desk.apply(ctx, w, in.Replacing, func(ctx context.Context) (policy.Document, error) {
		earlier, err := desk.revision(ctx, in.Revision, 1)
		return earlier.Document, err
	})
})

// ShowInput selects a policy.
type ShowInput struct {
	Revision *int `json:"revision" role:"argument" validate:"omitempty,min=0" help:"A revision (default: the current one)"`
	Packaged bool `json:"packaged" role:"argument" help:"The packaged lanes instead, as a starting point"`
}

// Show prints a policy.
var Show = capability.Define(capability.Spec{
	ID: "policy.show", Summary: "Print the policy",
	Examples: []string{"mosaic policy show", "mosaic policy show --packaged > policy.json"},
	Effect:   capability.Read, Access: policy.Operators,
}, func(ctx context.Context, desk Desk, in ShowInput) (Shown, error) {
	switch {
	case in.Packaged && in.Revision != nil:
		return Shown{}, capability.Field{Name: "revision"}.Invalid("cannot be combined with --packaged")
	case in.Packaged:
		return Describe(policy.New(policy.Packaged(), 0), "", time.Time{}), nil
	}
	return desk.revision(ctx, in.Revision, 0)
})

// History lists the revisions.
var History = capability.Define(capability.Spec{
	ID: "policy.history", Summary: "List the policy's revisions, newest first",
	Examples: []string{"mosaic policy history"},
	Effect:   capability.Read, Access: policy.Operators,
}, func(ctx context.Context, desk Desk, in capability.Page) (capability.List[Revision], error) {
	revisions, err := desk.Store.History(ctx, in.Max()+1)
	return capability.Peeked(revisions, in), err
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"policy": "Decide what seats may do"},
	Capabilities: []capability.Entry{Apply, Rollback, Show, History, Explain, Preview},
}
