package ci_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func TestARefMayHaveItsFullName(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	view := func(ref string) string {
		res, err := ci.StatusView.Call(t.Context(), h, ci.StatusInput{Repo: h.Repo, Subject: ci.Subject{Ref: ref}})
		return res.Data.SHA + envelope.CodeOf(err)
	}
	sha := h.Forge.Commit("fix/sum", "a.txt", "a\n")
	_, err := git.ReleaseCreate.Call(t.Context(), h.As(policy.Orchestrator), git.ReleaseInput{Repo: h.Repo, Tag: "v1", Ref: "fix/sum"})
	is.NoErr(err)
	is.Equal(view("refs/heads/fix/sum"), sha)
	is.Equal(view("refs/tags/v1"), sha)
	is.Equal(view("refs/heads/v1"), git.CodeNotFound)
	is.Equal(view("refs/tags/fix/sum"), "input.invalid") // never the branch's commit
}

func TestAMistypedNameIsNoEmptyListOfRuns(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t)
	list := func(branch string) string {
		_, err := ci.RunList.Call(t.Context(), h, ci.ListInput{Repo: h.Repo, Branch: branch})
		return envelope.CodeOf(err)
	}
	is.Equal(list("main"), "")
	is.Equal(list("mian"), "branch.unknown")
	h.WriteFile(h.Host.UserTopologyPath(), `{"schemaVersion": 1, "mode": "local", "ci": {"`+mosaictest.Instance+`e": {"kind": "woodpecker"}}}`)
	is.Equal(list("main"), "topology.invalid")
}
