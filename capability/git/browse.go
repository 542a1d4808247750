package git

import (
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/policy"
)

// RepoReader reads repositories and their files. An empty ref is the default branch,
// and an unknown one is not found.
type RepoReader interface {
	// Repositories returns an owner's or, if owner is "", all that the user works on.
	Repositories(ctx context.Context, owner string, limit int) (capability.List[Repository], error)
	Repository(ctx context.Context, repo string) (Repository, error)
	// File returns a file, or a symbolic link's target. Anything else is NotAFile.
	File(ctx context.Context, repo, ref, path string) (Entry, []byte, error)
	// Entries returns what a folder holds. For a file it returns that file.
	Entries(ctx context.Context, repo, ref, path string) ([]Entry, error)
}

// Brancher reads and deletes branches.
type Brancher interface {
	Branches(ctx context.Context, repo string, limit int) (capability.List[Branch], error)
	Branch(ctx context.Context, repo, name string) (Branch, error)
	// Descends reports whether ancestor is in the history of commit.
	Descends(ctx context.Context, repo, commit, ancestor string) (bool, error)
	DeleteBranch(ctx context.Context, repo, name string) error
}

// Repository is a repository on a forge.
type Repository struct {
	FullName      string `json:"repo" view:"column"`
	Description   string `json:"description" view:"flex"`
	DefaultBranch string `json:"defaultBranch" view:"column"`
	Private       bool   `json:"private" view:"column"`
	Archived      bool   `json:"archived"`
	// Permission is what the token's user may do: read, write or admin.
	Permission string    `json:"permission" view:"column"`
	OpenIssues int       `json:"openIssues"`
	OpenPulls  int       `json:"openPulls"`
	UpdatedAt  time.Time `json:"updatedAt" view:"column"`
	URL        string    `json:"url"`
	CloneURL   string    `json:"cloneUrl"`
}

// Branch is a branch, with what a merge into it needs.
type Branch struct {
	Name string `json:"name" view:"flex"`
	// SHA, Subject and CommittedAt describe its tip.
	SHA               string    `json:"sha" view:"column"`
	Protected         bool      `json:"protected" view:"column"`
	CommittedAt       time.Time `json:"committedAt" view:"column"`
	Subject           string    `json:"subject" view:"flex"`
	RequiredApprovals int       `json:"requiredApprovals"`
	// RequiredChecks holds contexts, in which * matches any text.
	RequiredChecks []string `json:"requiredChecks"`
	// CanMerge says that the token's user may merge into it.
	CanMerge bool `json:"canMerge"`
}

// RepoListInput selects repositories.
type RepoListInput struct {
	Instance string `json:"instance" role:"target,inferred" validate:"required,max=64" help:"Forge instance (default: the only one)"`
	Owner    string `json:"owner" role:"target" help:"Only those of this user or organisation"`
	capability.Page
}

// Canonicalize lowers the case, which forges ignore.
func (in *RepoListInput) Canonicalize() error {
	if in.Instance, in.Owner = strings.ToLower(in.Instance), strings.ToLower(in.Owner); in.Owner != "" && !policy.ValidOwner(in.Owner) {
		return invalid("owner", "must be the name of a user or an organisation")
	}
	return nil
}

// RepoList lists repositories.
var RepoList = capability.Define(reading(capability.Spec{
	ID: "git.repo.list", Summary: "List the repositories that you work on, or an owner's",
	Examples: []string{"mosaic git repo list", "mosaic git repo list --owner acme --all"},
}, "read:repository", "read:user"), func(ctx context.Context, forge Forge, in RepoListInput) (capability.List[Repository], error) {
	return forge.Repositories(ctx, in.Owner, in.Max())
})

// RepoView reads a repository.
var RepoView = capability.Define(reading(capability.Spec{
	ID: "git.repo.view", Summary: "Show a repository", Examples: []string{"mosaic git repo view --repo acme/widgets"},
}, "read:repository"), func(ctx context.Context, forge Forge, in Repo) (Repository, error) {
	return forge.Repository(ctx, in.FullName)
})

// BranchList lists branches.
var BranchList = capability.Define(reading(capability.Spec{
	ID: "git.branch.list", Summary: "List branches", Examples: []string{"mosaic git branch list"},
}, "read:repository"), func(ctx context.Context, forge Forge, in PageInput) (capability.List[Branch], error) {
	return forge.Branches(ctx, in.FullName, in.Max())
})

// BranchInput names a branch.
type BranchInput struct {
	Repo
	Branch string `json:"branch" role:"target,positional" validate:"required" help:"The branch's name"`
}

// Canonicalize checks the name.
func (in *BranchInput) Canonicalize() error { return CheckRef("branch", in.Branch) }

// BranchView reads a branch.
var BranchView = capability.Define(reading(capability.Spec{
	ID: "git.branch.view", Summary: "Show a branch's tip, and the checks and approvals that it requires",
	Examples: []string{"mosaic git branch view main"},
}, "read:repository"), func(ctx context.Context, forge Forge, in BranchInput) (Branch, error) {
	return KnownBranch(ctx, forge, in.FullName, "branch", in.Branch)
})

// BranchOrDefault returns branch or, if that is "", the repository's default branch.
func BranchOrDefault(ctx context.Context, forge RepoReader, repo, branch string) (string, error) {
	if branch != "" {
		return branch, nil
	}
	r, err := forge.Repository(ctx, repo)
	return r.DefaultBranch, err
}

// KnownBranch returns the branch that a caller named in a field. If the repository lacks
// it, the error suggests another.
func KnownBranch(ctx context.Context, forge Brancher, repo, field, name string) (Branch, error) {
	if branch, err := forge.Branch(ctx, repo, name); !missing(err) {
		return branch, err
	}
	known, err := forge.Branches(ctx, repo, 100) // a missing repository answers the same
	if err != nil {
		return Branch{}, err
	}
	hint := suggest.Hint(name, mapped(known.Items, func(b Branch) string { return b.Name }))
	return Branch{}, envelope.Invalid.New("branch.unknown", "the forge has no branch %q; push it first, or %s", name, hint).At(field)
}

func branchExists(ctx context.Context, forge Brancher, repo, field, name string) func() error {
	return func() error { _, err := KnownBranch(ctx, forge, repo, field, name); return err }
}
