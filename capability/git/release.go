package git

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
)

// ReleaseReader reads releases, and the drafts that the token can see.
type ReleaseReader interface {
	// Releases returns the newest first.
	Releases(ctx context.Context, repo string, limit int) (capability.List[Release], error)
	// Release returns the one with a tag or, if tag is "", the latest that is published.
	Release(ctx context.Context, repo, tag string) (ReleaseDetail, error)
	// Tag returns the commit that a tag points to.
	Tag(ctx context.Context, repo, tag string) (sha string, err error)
}

// ReleaseWriter makes releases.
type ReleaseWriter interface {
	// CreateRelease makes the tag too, at commit, if there is none and it is no draft.
	CreateRelease(ctx context.Context, repo string, release ReleaseDetail, commit string) (ReleaseDetail, error)
	AddAsset(ctx context.Context, repo string, release int64, file capability.File) (Asset, error)
	// Publish makes a draft a release.
	Publish(ctx context.Context, repo string, release int64) (ReleaseDetail, error)
}

// Release is a release without its notes.
type Release struct {
	ID         int64     `json:"id"`
	Tag        string    `json:"tag" view:"column"`
	Title      string    `json:"title" view:"flex"`
	Draft      bool      `json:"draft" view:"column"`
	Prerelease bool      `json:"prerelease" view:"column"`
	Author     string    `json:"author"`
	CreatedAt  time.Time `json:"createdAt" view:"column"`
	URL        string    `json:"url"`
	Assets     []Asset   `json:"assets"`
}

// ReleaseDetail is a release with its notes.
type ReleaseDetail struct {
	Release
	Body string `json:"body" view:"block"`
}

// Asset is a file of a release.
type Asset struct {
	Name string `json:"name" view:"column"`
	Size int    `json:"size" view:"column"`
	URL  string `json:"url" view:"column"`
}

// ReleaseList lists releases.
var ReleaseList = capability.Define(reading(capability.Spec{
	ID: "git.release.list", Summary: "List releases, newest first", Examples: []string{"mosaic git release list"},
}, "read:repository"), func(ctx context.Context, forge Forge, in PageInput) (capability.List[Release], error) {
	return forge.Releases(ctx, in.FullName, in.Max())
})

// ReleaseViewInput names a release.
type ReleaseViewInput struct {
	Repo
	Tag string `json:"tag" role:"target,positional" validate:"omitempty" help:"The release's tag (default: the latest release)"`
}

// Canonicalize checks the tag.
func (in *ReleaseViewInput) Canonicalize() error { return CheckRef("tag", in.Tag) }

// ReleaseView reads a release.
var ReleaseView = capability.Define(reading(capability.Spec{
	ID: "git.release.view", Summary: "Show a release, with its notes and assets",
	Examples: []string{"mosaic git release view", "mosaic git release view v1.0"},
}, "read:repository"), func(ctx context.Context, forge Forge, in ReleaseViewInput) (ReleaseDetail, error) {
	return forge.Release(ctx, in.FullName, in.Tag)
})
