package cases

import (
	"net/http"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func released(h harness) git.Repo {
	h.Forge.Call(giteatest.Alice, http.MethodPost, "~/releases", map[string]string{"tag_name": "v1", "name": "One", "body": "Notes"}, nil)
	return h.Repo
}

func repoCases() []mosaictest.Case {
	pushed := func(h harness) git.Repo {
		h.Forge.Commit(topic, "docs/token.txt", "it is "+h.Token.Reveal())
		return h.Repo
	}
	return []mosaictest.Case{
		mosaictest.NewCase(git.RepoList, func(h harness) git.RepoListInput {
			return git.RepoListInput{Instance: h.Repo.Instance, Owner: giteatest.Org, Page: capability.Everything}
		}, func(h harness, out capability.List[git.Repository]) bool {
			return slices.ContainsFunc(out.Items, func(r git.Repository) bool { return r.FullName == h.Repo.FullName })
		}).As(policy.Reader),
		mosaictest.NewCase(git.RepoView, func(h harness) git.Repo { return h.Repo },
			func(_ harness, out git.Repository) bool {
				return out.DefaultBranch == "main" && out.Permission == "write"
			}).As(policy.Reader),

		mosaictest.NewCase(git.BranchList, func(h harness) git.PageInput { return git.PageInput{Repo: pushed(h)} },
			func(_ harness, out capability.List[git.Branch]) bool { return len(out.Items) == 2 }).As(policy.Reader),
		mosaictest.NewCase(git.BranchView, func(h harness) git.BranchInput { return git.BranchInput{Repo: pushed(h), Branch: topic} },
			func(_ harness, out git.Branch) bool { return out.Subject == "Change docs/token.txt" }).As(policy.Reader),

		mosaictest.NewCase(git.FileList, func(h harness) git.FolderInput { return git.FolderInput{Repo: pushed(h), Ref: topic} },
			func(_ harness, out capability.List[git.Entry]) bool {
				return slices.ContainsFunc(out.Items, func(e git.Entry) bool { return e.Path == "docs" && e.Kind == "dir" })
			}).As(policy.Reader),
		mosaictest.NewCase(git.FileView, func(h harness) git.FileInput {
			return git.FileInput{Repo: pushed(h), Path: "./docs/token.txt", Ref: topic}
		},
			func(_ harness, out git.File) bool { return out.Content == "it is "+redact.Mask }).As(policy.Reader),

		mosaictest.NewCase(git.ReleaseList, func(h harness) git.PageInput { return git.PageInput{Repo: released(h)} },
			func(_ harness, out capability.List[git.Release]) bool {
				return len(out.Items) == 1 && out.Items[0].Tag == "v1"
			}).As(policy.Reader),
		mosaictest.NewCase(git.ReleaseView, func(h harness) git.ReleaseViewInput { return git.ReleaseViewInput{Repo: released(h)} },
			func(_ harness, out git.ReleaseDetail) bool { return out.Body == "Notes" }).As(policy.Reader),
		mosaictest.NewCase(git.ReleaseCreate, func(h harness) git.ReleaseInput {
			return git.ReleaseInput{Repo: h.Repo, Tag: "v1", Ref: "main", Body: note, Assets: []capability.File{
				{Name: "widgets.tar.gz", Content: []byte{0x1f, 0x8b, 0xff}}, {Name: "SHA256SUMS", Content: []byte("sums\n")},
			}}
		}, func(_ harness, out git.Release) bool { return out.Title == "v1" && !out.Draft && len(out.Assets) == 2 }),
	}
}
