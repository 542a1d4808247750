package setup

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Forge is an instance in mosaicd's registry.
type Forge struct {
	Instance string `json:"instance" view:"column"`
	URL      string `json:"url" view:"flex"`
}

// Forges is mosaicd's own registry, and its secrets.
type Forges struct {
	Resolver *registry.Resolver
	Vault    secret.Vault
	// Enrol adds an instance to the registry, if its server takes the token. It stores no token.
	Enrol func(ctx context.Context, in InitInput) error
}

// ForgeInput describes a forge, and the token that its seats share.
type ForgeInput struct {
	Instance string        `json:"instance" role:"target,positional" default:"home" help:"A short name for it"`
	URL      string        `json:"url" role:"argument" validate:"required" help:"The Gitea server, such as https://git.example.test"`
	Token    redact.Secret `json:"token" role:"input" validate:"required,max=8192" help:"An access token, from Settings > Applications in Gitea"`
}

func (in *ForgeInput) asInit() InitInput {
	return InitInput{Instance: in.Instance, URL: in.URL, Token: in.Token}
}

// Canonicalize checks the name, the URL and the token.
func (in *ForgeInput) Canonicalize() error {
	checked := in.asInit()
	err := checked.Canonicalize()
	in.URL = checked.URL
	return err
}

// ForgeAdd connects mosaicd to a forge.
var ForgeAdd = capability.Define(capability.Spec{
	ID: "admin.forge.add", Summary: "Connect mosaicd to a Gitea instance",
	Description: "If the server takes the token, the instance goes into mosaicd's config.json and the token among its secrets. An instance keeps its URL.",
	Examples:    []string{"mosaic admin forge add home --url https://git.example.test --input token.txt"},
	Effect:      capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, NotATool: true,
}, func(ctx context.Context, forges Forges, in ForgeInput) (Forge, error) {
	err := forges.Enrol(ctx, in.asInit())
	if err == nil {
		_, err = forges.Vault.Put(ctx, registry.Instance{Name: in.Instance}.CredentialName(), "", in.URL, in.Token)
	}
	return Forge{in.Instance, in.URL}, err
})

// ForgeList lists mosaicd's forges.
var ForgeList = capability.Define(capability.Spec{
	ID: "admin.forge.list", Summary: "List the Gitea instances that mosaicd knows",
	Examples: []string{"mosaic admin forge list"}, Effect: capability.Read, Access: policy.Operators,
}, func(_ context.Context, forges Forges, page capability.Page) (capability.List[Forge], error) {
	reg, err := forges.Resolver.Registry()
	var all []Forge
	for _, instance := range reg.Gitea {
		all = append(all, Forge{instance.Name, instance.URL.Value})
	}
	return capability.Paged(all, page), err
})
