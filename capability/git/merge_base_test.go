package git_test

import (
	"net/http"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestABaseChangedAfterTheCheckLeavesTheMergeUncertain(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	h.Forge.Commit("release", "version", "1\n")
	in := git.MergeInput{Repo: h.Repo, Head: h.Forge.Commit("topic", "a.txt", "a\n"), Base: "main", DeleteBranch: true}
	in.Number = h.Forge.OpenPull("topic", "main")
	h.Forge.SetStatus(in.Head, "test", "success")
	h.Forge.FailNextWrite(fault.Fault{Name: "a new base, then the merge", Reply: func(http.ResponseWriter, *http.Request, []byte) {
		h.Forge.Call(giteatest.Bob, http.MethodPatch, "~/pulls/1", map[string]string{"base": "release"}, nil)
		h.Forge.Call(giteatest.Alice, http.MethodPost, "~/pulls/1/merge", map[string]string{"Do": "merge", "head_commit_id": in.Head}, nil)
	}})
	for range 2 { // running it again sends nothing
		res, _ := git.PullMerge.Call(t.Context(), h.As(policy.Orchestrator), in, capability.WithKey("k"))
		is.Equal(res.Status, envelope.Uncertain)
		is.True(res.Has("pr.base_changed"))
		is.Equal(h.Forge.Writes(), 1) // nor is the branch deleted
	}
	view, err := git.PullView.Call(t.Context(), h, git.NumberInput{Repo: h.Repo, Number: in.Number})
	is.NoErr(err)
	is.True(view.Data.State == git.Merged && view.Data.Base == "release")
}
