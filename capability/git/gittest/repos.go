package gittest

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
)

var repoContract = map[string]func(*testing.T, Fixture){
	"files and branches are read at their ref": filesAndBranches,
	"a draft gets its tag when published":      draftIsPublished,
}

func filesAndBranches(t *testing.T, f Fixture) {
	is := is.New(t)
	ctx, repo := t.Context(), f.FullName()
	const path, content = "d/é %41?#.bin", "\xff\x00\r\n"
	base := f.Commit("main", "a.txt", "a\n")
	sha := f.Commit("fix/files", path, content)
	_, got, err := f.Forge.File(ctx, repo, "fix/files", path)
	is.NoErr(err)
	is.Equal(string(got), content)
	for at, code := range map[[2]string]string{{"", path}: git.CodeNotFound, {"no-such-ref", "a.txt"}: git.CodeNotFound, {sha, "d"}: "file.not_a_file"} {
		_, _, err = f.Forge.File(ctx, repo, at[0], at[1])
		is.Equal(envelope.CodeOf(err), code)
	}
	entries, err := f.Forge.Entries(ctx, repo, sha, "d")
	is.NoErr(err)
	is.Equal(entries, []git.Entry{{Kind: "file", Path: path, Size: int64(len(content)), SHA: entries[0].SHA}})

	f.Protect("main", 2, "ci / *")
	main, err := f.Forge.Branch(ctx, repo, "main")
	is.NoErr(err)
	is.Equal(main, git.Branch{
		Name: "main", SHA: base, Subject: "Change a.txt", CommittedAt: main.CommittedAt,
		Protected: true, RequiredApprovals: 2, RequiredChecks: []string{"ci / *"}, CanMerge: true,
	})
	forward, err := f.Forge.Descends(ctx, repo, sha, base)
	is.NoErr(err)
	backward, err := f.Forge.Descends(ctx, repo, base, sha)
	is.NoErr(err)
	is.True(forward && !backward)
	is.NoErr(f.Forge.DeleteBranch(ctx, repo, "fix/files"))
	_, err = f.Forge.Branch(ctx, repo, "fix/files")
	is.Equal(envelope.CodeOf(err), git.CodeNotFound)
}

func draftIsPublished(t *testing.T, f Fixture) {
	is := is.New(t)
	ctx, repo := t.Context(), f.FullName()
	sha := f.Commit("topic", "a.txt", "a\n")
	draft, err := f.Forge.CreateRelease(ctx, repo, git.ReleaseDetail{Release: git.Release{Tag: "app/v1", Title: "One", Draft: true}, Body: " notes\r\n"}, sha)
	is.NoErr(err)
	_, noTag := f.Forge.Tag(ctx, repo, "app/v1")
	_, noLatest := f.Forge.Release(ctx, repo, "")
	is.Equal([]string{envelope.CodeOf(noTag), envelope.CodeOf(noLatest)}, []string{git.CodeNotFound, git.CodeNotFound})
	_, err = f.Forge.AddAsset(ctx, repo, draft.ID, capability.File{Name: "a b&é.tar.gz", Content: []byte{0x1f, 0x8b, 0}})
	is.NoErr(err)
	_, err = f.Forge.Publish(ctx, repo, draft.ID)
	is.NoErr(err)
	tagged, err := f.Forge.Tag(ctx, repo, "app/v1")
	is.NoErr(err)
	is.Equal(tagged, sha)
	for _, tag := range []string{"", "app/v1"} {
		r, err := f.Forge.Release(ctx, repo, tag)
		is.NoErr(err)
		is.True(r.ID == draft.ID && !r.Draft && r.Title == "One" && r.Body == " notes\r\n")
		is.Equal(r.Assets, []git.Asset{{Name: "a b&é.tar.gz", Size: 3, URL: r.Assets[0].URL}})
	}
}
