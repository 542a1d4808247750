package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// ReleaseInput is a new release.
type ReleaseInput struct {
	Repo
	Tag        string             `json:"tag" role:"target,positional" validate:"required,max=250" help:"The tag, which is made if it does not exist"`
	Ref        string             `json:"ref" role:"argument" help:"Branch or commit for a new tag (default: the default branch)"`
	Title      string             `json:"title" role:"argument" validate:"max=250" help:"The title (default: the tag)"`
	Draft      bool               `json:"draft" role:"argument" help:"Do not publish it"`
	Prerelease bool               `json:"prerelease" role:"argument" help:"Mark it as not for production"`
	Body       capability.Private `json:"body" role:"input" help:"The release notes"`
	Assets     []capability.File  `json:"assets" flag:"asset" role:"input" validate:"max=50,dive" help:"File to attach; up to 32 MiB in all"`
}

// Canonicalize checks the names.
func (in *ReleaseInput) Canonicalize() error {
	err := envelope.Join(CheckRef("tag", in.Tag), CheckRef("ref", in.Ref), canonicalTitle(&in.Title))
	for i, file := range in.Assets {
		if strings.ContainsAny(file.Name, "/\\") || slices.ContainsFunc(in.Assets[:i], func(f capability.File) bool { return f.Name == file.Name }) {
			return envelope.Join(err, invalid("assets", "must each have a name of their own, with no slash in it"))
		}
	}
	return err
}

// releaseMark is made only while no release has the tag.
type releaseMark struct {
	Commit string  `json:"commit"`
	Digest string  `json:"digest"`
	Assets []Asset `json:"assets"`
}

// begun is a new release. It lists the assets to come, since a reconcile has no files.
type begun struct {
	Release Release `json:"release"`
	Digest  string  `json:"digest"`
	Planned []Asset `json:"planned"`
}

// ReleaseCreate makes a release.
var ReleaseCreate = capability.DefineWrite(writing(capability.Spec{
	ID: "git.release.create", Summary: "Publish a release, with its assets", Timeout: 5 * time.Minute,
	Description: "It stays a draft until every asset is there, so nobody sees half a release. " +
		"If it stops halfway it says what was done, and the same key does the rest.",
	Examples: []string{"mosaic git release create v1.0 --input notes.md --asset dist/widgets.tar.gz --asset dist/SHA256SUMS"},
}, "write:repository", "read:user"), func(ctx context.Context, w *capability.Write, forge Forge, in ReleaseInput) (Release, error) {
	b, err := in.begin(forge).apply(ctx, w)
	for i := 0; i < len(b.Planned) && err == nil; i++ {
		var asset Asset
		asset, err = in.upload(forge, b, i).apply(ctx, w)
		b.Release.Assets = append(b.Release.Assets, asset)
	}
	if err != nil || in.Draft || !b.Release.Draft {
		return b.Release, err
	}
	return in.publish(forge, b.Release.ID).apply(ctx, w)
})

func (in ReleaseInput) begin(forge Forge) change[releaseMark, begun] {
	wanted := func(m releaseMark) Release {
		return Release{Tag: in.Tag, Title: cmp.Or(in.Title, in.Tag), Draft: in.Draft || len(m.Assets) > 0, Prerelease: in.Prerelease}
	}
	return change[releaseMark, begun]{
		name:    "create the release",
		prepare: func(ctx context.Context) (releaseMark, error) { return in.mark(ctx, forge) },
		send: func(ctx context.Context, m releaseMark) (begun, error) {
			r, err := forge.CreateRelease(ctx, in.FullName, ReleaseDetail{wanted(m), string(in.Body)}, m.Commit)
			return begun{r.Release, envelope.Digest(r.Body), m.Assets}, err
		},
		read: func(ctx context.Context, m releaseMark) ([]begun, error) {
			r, err := forge.Release(ctx, in.FullName, in.Tag)
			found, err := ifAny(begun{r.Release, envelope.Digest(r.Body), m.Assets}, err)
			if err != nil {
				return nil, err
			}
			return ours(ctx, forge, found, func(b begun) (author, url string) { return b.Release.Author, b.Release.URL })
		},
		is: func(m releaseMark, b begun) bool {
			want, got := wanted(m), b.Release
			return b.Digest == m.Digest && got.Tag == want.Tag && got.Title == want.Title && got.Draft == want.Draft && got.Prerelease == want.Prerelease
		},
		ref: func(b begun) string { return strconv.FormatInt(b.Release.ID, 10) },
	}
}

func (in ReleaseInput) mark(ctx context.Context, forge Forge) (releaseMark, error) {
	m := releaseMark{Digest: in.Body.Digest(), Assets: mapped(in.Assets, func(f capability.File) Asset { return Asset{Name: f.Name, Size: len(f.Content)} })}
	var taken []ReleaseDetail
	var tagged []string
	err := capability.Together(
		func() (err error) {
			if in.Ref != "" {
				m.Commit, _, err = forge.Checks(ctx, in.FullName, in.Ref)
			} else {
				_, err = forge.Repository(ctx, in.FullName) // the others take a missing one for a free tag
			}
			return err
		},
		func() (err error) { taken, err = ifAny(forge.Release(ctx, in.FullName, in.Tag)); return err },
		func() (err error) { tagged, err = ifAny(forge.Tag(ctx, in.FullName, in.Tag)); return err },
	)
	switch {
	case err != nil:
	case len(taken) > 0:
		err = envelope.Failed.New("release.exists", "the tag %s has a release already; see `mosaic git release view`, or choose another tag", in.Tag)
	case len(tagged) > 0 && m.Commit != "" && m.Commit != tagged[0]:
		err = envelope.Failed.New("release.conflict", "the tag %s points to %s, not to %s; leave --ref out, or choose another tag", in.Tag, Short(tagged[0]), Short(m.Commit))
	}
	return m, err
}

func (in ReleaseInput) upload(forge Forge, b begun, i int) change[capability.None, Asset] {
	want := b.Planned[i]
	return change[capability.None, Asset]{
		name: fmt.Sprintf("upload %q", want.Name),
		send: func(ctx context.Context, _ capability.None) (Asset, error) {
			return forge.AddAsset(ctx, in.FullName, b.Release.ID, in.Assets[i])
		},
		read: func(ctx context.Context, _ capability.None) ([]Asset, error) {
			r, err := forge.Release(ctx, in.FullName, in.Tag)
			return r.Assets, err
		},
		is: func(_ capability.None, got Asset) bool { return got.Name == want.Name && got.Size == want.Size },
	}
}

func (in ReleaseInput) publish(forge Forge, id int64) change[capability.None, Release] {
	return change[capability.None, Release]{
		name: "publish the release",
		send: func(ctx context.Context, _ capability.None) (Release, error) {
			r, err := forge.Publish(ctx, in.FullName, id)
			return r.Release, err
		},
		read: func(ctx context.Context, _ capability.None) ([]Release, error) {
			r, err := forge.Release(ctx, in.FullName, in.Tag)
			return one(r.Release, err)
		},
		is: func(_ capability.None, got Release) bool { return got.ID == id && !got.Draft },
	}
}
