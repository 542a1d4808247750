package git

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/policy"
)

// Declaration is the content of .mosaic/repo.json.
type Declaration struct {
	SchemaVersion int    `json:"schemaVersion" view:"-"`
	Instance      string `json:"instance"`
	Repo          string `json:"repo"`
	// Remote names the git remote that must agree, where there are several.
	Remote string `json:"remote,omitzero"`
}

// Declared is a declaration with the file that holds it.
type Declared struct {
	Declaration
	Path string `json:"path"`
}

// DeclareInput narrows down which remote to declare.
type DeclareInput struct {
	Instance string `json:"instance" role:"target" help:"Forge instance (default: the one that the remote points to)"`
	Repo     string `json:"repo" role:"target" help:"Repository as owner/name (default: the one that the remote points to)"`
	Remote   string `json:"remote" role:"argument" help:"Git remote to use, where there are several"`
	Force    bool   `json:"force" role:"argument" help:"Replace another declaration"`
}

// Canonicalize checks the repository, if one is given.
func (in *DeclareInput) Canonicalize() (err error) {
	if in.Repo != "" {
		in.Repo, err = CanonicalRepo(in.Repo)
	}
	return err
}

// Checkout is the git working tree that the caller is in.
type Checkout interface {
	// Declare writes the declaration that agrees with the input and with a remote.
	Declare(ctx context.Context, in DeclareInput) (Declared, error)
}

// RepoDeclare ties the current checkout to a repository.
var RepoDeclare = capability.Define(capability.Spec{
	ID: "git.repo.declare", Summary: "Tie this checkout to its repository, so that --instance and --repo can be left out",
	Description: "Writes .mosaic/repo.json at the top of the working tree; commit it. A repository is inferred only " +
		"while that file and a git remote agree.",
	Examples: []string{"mosaic git repo declare", "mosaic git repo declare --remote upstream"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, checkout Checkout, in DeclareInput) (Declared, error) {
	return checkout.Declare(ctx, in)
})
