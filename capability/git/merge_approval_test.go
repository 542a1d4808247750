package git_test

import (
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func TestNobodyIsAskedToApproveAMergeWithoutItsBase(t *testing.T) {
	is := is.New(t)
	h := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{git.PullMerge.ID}, Approval: true}))
	in := git.MergeInput{Repo: h.Repo, Number: 1, Head: strings.Repeat("a", 40)}
	_, err := git.PullMerge.Call(t.Context(), h, in)
	is.Equal(envelope.CodeOf(err), "input.invalid")
	in.Base = "main"
	_, err = git.PullMerge.Call(t.Context(), h, in)
	is.Equal(envelope.CodeOf(err), "approval.required")
	asked, err := approval.List.Call(t.Context(), h.As(mosaictest.Operator), approval.ListInput{})
	is.NoErr(err)
	is.Equal(len(asked.Data.Items), 1)
}

func TestAMergeThatFailsItsChecksKeepsItsApproval(t *testing.T) {
	is := is.New(t)
	h := mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: []string{git.PullMerge.ID}, Approval: true}))
	in := git.MergeInput{Repo: h.Repo, Head: h.Forge.Commit("fix", "a.txt", "a"), Base: "main"}
	in.Number = h.Forge.OpenPull("fix", "main")
	res, _ := git.PullMerge.Call(t.Context(), h, in)
	_, err := approval.Approve.Call(t.Context(), h.As(mosaictest.Operator), approval.AnswerInput{IDInput: approval.IDInput{ID: approval.IDOf(res)}})
	is.NoErr(err)

	res, _ = git.PullMerge.Call(t.Context(), h, in)
	is.True(res.Has(git.CodeNoChecks) && res.Has("approval.kept"))
	h.Forge.SetStatus(in.Head, "test", "success")
	_, err = git.PullMerge.Call(t.Context(), h, in)
	is.NoErr(err)
	_, err = git.PullMerge.Call(t.Context(), h, in)
	is.Equal(envelope.CodeOf(err), approval.CodeRequired)
}
