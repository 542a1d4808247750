// Package secret defines the capabilities that give mosaicd its providers' credentials.
// None of them returns one.
package secret

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Stored describes a secret without its value.
type Stored struct {
	Name string `json:"name" view:"column"`
	// Seat is null for a shared secret.
	Seat *string `json:"seat" view:"column"`
	// URL is the only place that the secret is sent to.
	URL       string    `json:"url" view:"flex"`
	UpdatedAt time.Time `json:"updatedAt" view:"column"`
}

// Vault keeps secrets. An empty seat means the shared one.
type Vault interface {
	// Put adds a secret, or replaces it from the next call on.
	Put(ctx context.Context, name, seat, url string, value redact.Secret) (Stored, error)
	// Remove reports whether there was such a secret.
	Remove(ctx context.Context, name, seat string) (Stored, bool, error)
	// All returns every secret, sorted by name and seat.
	All() []Stored
}

// Desk is what the handlers need.
type Desk struct {
	Vault  Vault
	Roster identity.Roster
	// Forges returns the registry's instances.
	Forges func() []registry.Instance
}

// noteIfUnused tells of a secret that no call would use, as after a slip in a rotation.
func (d Desk) noteIfUnused(ctx context.Context, in SetInput) {
	var names []string
	for _, forge := range d.Forges() {
		if names = append(names, forge.CredentialName()); forge.CredentialName() != in.Name {
			continue
		}
		if forge.URL.Value != in.URL {
			capability.Current(ctx).Note("secret.unused", "the instance %s is at %s, where this secret will not be sent; set it again with that --url", forge.Name, forge.URL.Value)
		}
		return
	}
	if strings.HasPrefix(in.Name, "gitea") || len(suggest.Near(in.Name, names)) > 0 {
		capability.Current(ctx).Note("secret.unused", "no instance in mosaicd's config.json uses the name %s; %s", in.Name, suggest.Hint(in.Name, names))
	} else if meant := meantName(in.Name); meant != in.Name {
		capability.Current(ctx).Note("secret.unused", "mosaicd does not look for a secret named %s; did you mean %q?", in.Name, meant)
	}
}

// meantName corrects the part of a name that says what the secret is for.
func meantName(name string) string {
	kind, _, _ := strings.Cut(name, "-")
	if slices.Contains([]string{"anthropic", "openai", "zai", "ollama"}, kind) {
		return "model-" + name
	}
	if near := suggest.Near(kind, []string{"model", "embeddings", "woodpecker", "matrix"}); len(near) > 0 {
		return near[0] + name[len(kind):]
	}
	return name
}

// NameInput names a secret.
type NameInput struct {
	Name string `json:"name" role:"target,positional" validate:"required,max=100" help:"The credential's name: gitea-<instance>, woodpecker-<instance>, matrix, ..."`
	Seat string `json:"seat" role:"target" help:"The seat whose own secret it is (default: shared by all)"`
}

// Canonicalize checks the name.
func (in *NameInput) Canonicalize() error {
	if !registry.ValidInstanceName(in.Name) {
		return capability.Field{Name: "name"}.Invalid("must be " + registry.InstanceNameRule)
	}
	return nil
}

// SetInput is a secret with the URL that it is bound to.
type SetInput struct {
	NameInput
	URL    string        `json:"url" role:"argument" validate:"required" help:"The provider's URL; the secret is sent nowhere else"`
	Secret redact.Secret `json:"secret" role:"input" validate:"required,max=8192" help:"The token"`
}

// Canonicalize checks the URL and the token.
func (in *SetInput) Canonicalize() (err error) {
	if in.URL, err = registry.ParseURL(in.URL); err != nil {
		return capability.Field{Name: "url"}.Invalid(err.Error())
	}
	if !in.Secret.IsToken() {
		return capability.Field{Name: "secret"}.Invalid(redact.TokenRule)
	}
	return nil
}

// Set stores a provider's credential.
var Set = capability.Define(capability.Spec{
	ID: "secret.provider.set", Summary: "Store or rotate a provider's credential",
	Description: "It is encrypted at rest and used from the next call on. A seat's own secret wins over the shared one.",
	Examples: []string{
		"mosaic secret provider set gitea-home --url https://git.example.test --input token.txt",
		"mosaic secret provider set gitea-home --url https://git.example.test --seat dev-1 --input -",
	},
	Effect: capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, NotATool: true, Destructive: true,
}, func(ctx context.Context, desk Desk, in SetInput) (Stored, error) {
	if _, err := identity.Find(desk.Roster, in.Seat); in.Seat != "" && err != nil {
		return Stored{}, err
	}
	desk.noteIfUnused(ctx, in)
	return desk.Vault.Put(ctx, in.Name, in.Seat, in.URL, in.Secret)
})

// Remove deletes a credential.
var Remove = capability.Define(capability.Spec{
	ID: "secret.provider.remove", Summary: "Delete a provider's credential",
	Examples: []string{"mosaic secret provider remove gitea-home --seat dev-1"},
	Effect:   capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, Destructive: true,
}, func(ctx context.Context, desk Desk, in NameInput) (Stored, error) {
	removed, found, err := desk.Vault.Remove(ctx, in.Name, in.Seat)
	if err == nil && !found {
		err = envelope.Failed.New("secret.not_found", "there is no such secret; check its name and --seat in `mosaic secret provider list`")
	}
	return removed, err
})

// List lists the credentials.
var List = capability.Define(capability.Spec{
	ID: "secret.provider.list", Summary: "List the stored credentials, without their values",
	Examples: []string{"mosaic secret provider list"},
	Effect:   capability.Read, Access: policy.Operators,
}, func(_ context.Context, desk Desk, in capability.Page) (capability.List[Stored], error) {
	return capability.Paged(desk.Vault.All(), in), nil
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"secret": "Give mosaicd its credentials", "secret provider": "Manage the credentials for providers"},
	Capabilities: []capability.Entry{Set, Remove, List},
}
