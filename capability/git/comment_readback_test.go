package git_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestACommentsReadBackTakesOnlyItsOwn(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t)
	n := h.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	h.Forge.AddComment(n, giteatest.Alice, "ok") // older, though within the same second
	h.Forge.FailNextWrite(fault.Drop)
	res, _ := git.IssueComment.Call(t.Context(), h, git.CommentInput{Repo: h.Repo, Number: n, Body: "ok"})
	is.Equal(res.Status, envelope.Uncertain)
	reconcile := func() envelope.Status {
		res, _ := operation.Reconcile.Call(t.Context(), h, operation.KeyInput{Key: res.IdempotencyKey})
		return res.Status
	}
	h.Forge.AddComment(n, giteatest.Bob, "ok")
	h.Forge.AddComment(n, giteatest.Alice, "ok ")
	is.Equal(reconcile(), envelope.Uncertain)

	h.Forge.AddComment(n, giteatest.Alice, "ok") // as if the write had arrived late
	h.UseToken(h.Forge.Server.Tokens[giteatest.AliceIssuesOnly])
	is.Equal(reconcile(), envelope.Uncertain) // this token cannot know its own name
	h.UseToken(h.Forge.Server.Tokens[giteatest.Alice])
	is.Equal(reconcile(), envelope.Succeeded)
	is.Equal(h.Forge.Writes(), 1)
}
