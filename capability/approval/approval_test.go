package approval_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// gated is a broker at which every comment needs approval.
type gated struct {
	*mosaictest.Harness
	t  *testing.T
	in git.CommentInput
}

func needApproval(expires string) mosaictest.Option {
	return mosaictest.WithGrants(policy.Rule{Lanes: []string{"*"}, Capabilities: []string{git.IssueComment.ID}, Approval: true, ApprovalExpires: expires})
}

func newGated(t *testing.T, expires string) gated {
	t.Parallel()
	h := mosaictest.New(t, mosaictest.Brokered(), needApproval(expires))
	return gated{h, t, git.CommentInput{Repo: h.Repo, Number: h.Forge.AddIssue(gittest.Issue{Title: "Crash"}), Body: "Ship it"}}
}

func (g gated) comment(options ...capability.CallOption) envelope.Result[git.Posted] {
	res, _ := git.IssueComment.Call(g.t.Context(), g, g.in, options...)
	return res
}

func (g gated) answer(with capability.Capability[approval.AnswerInput, approval.Request], id string) error {
	_, err := with.Call(g.t.Context(), g.As(mosaictest.Operator), approval.AnswerInput{IDInput: approval.IDInput{ID: id}})
	return err
}

func TestAnApprovalAdmitsOneCallOfOneRequest(t *testing.T) {
	is, g := is.New(t), newGated(t, "")
	id := approval.IDOf(g.comment())
	is.Equal(approval.IDOf(g.comment()), id) // asking again files nothing new
	is.NoErr(g.answer(approval.Approve, id))
	is.NoErr(g.comment(capability.WithDryRun()).Err())

	changed, other := g, g.Seat("other", policy.Implementer)
	changed.in.Body = "Ship it!"
	is.True(changed.comment().Has(approval.CodeRequired))
	_, err := git.IssueComment.Call(t.Context(), other, g.in)
	is.Equal(envelope.CodeOf(err), approval.CodeRequired)
	_, err = approval.View.Call(t.Context(), other, approval.IDInput{ID: id})
	is.Equal(envelope.CodeOf(err), "approval.not_found")
	is.Equal(len(g.Forge.Comments(g.in.Number)), 0)

	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() { g.comment(capability.WithKey(fmt.Sprint("key-", i))) })
	}
	calls.Wait()
	used, err := approval.View.Call(t.Context(), g, approval.IDInput{ID: id})
	is.NoErr(err)
	is.True(g.comment(capability.WithKey(used.Data.Key)).Has("operation.replayed"))
	is.Equal(g.Forge.Comments(g.in.Number), []string{"Ship it"})
	is.Equal(envelope.CodeOf(g.answer(approval.Approve, id)), "approval.closed")
}

func TestAnUncertainWriteReadsBackWithoutASecondApproval(t *testing.T) {
	is, g := is.New(t), newGated(t, "")
	is.NoErr(g.answer(approval.Approve, approval.IDOf(g.comment())))
	g.Forge.FailNextWrite(fault.Drop)
	is.Equal(g.comment().Status, envelope.Uncertain)
	g.Forge.AddComment(g.in.Number, "alice", "Ship it") // it arrives late
	is.True(g.comment().Has("operation.read_back"))
	is.True(g.comment().Has(approval.CodeRequired))
}

func TestRejectionAndExpiry(t *testing.T) {
	is, g := is.New(t), newGated(t, "3s")
	id := approval.IDOf(g.comment())
	is.NoErr(g.answer(approval.Reject, id))
	is.True(g.comment().Has("approval.rejected"))
	g.in.Body = "Again"
	id = approval.IDOf(g.comment())
	is.NoErr(g.answer(approval.Approve, id))
	unanswered := g.in
	unanswered.Body = "Later"
	_, err := git.IssueComment.Call(t.Context(), approval.Waiting(g), unanswered, approval.WithWait())
	is.Equal(envelope.CodeOf(err), "approval.expired")
	res := g.comment() // the approval is older than that request
	is.True(res.Has(approval.CodeRequired) && approval.IDOf(res) != id)
}

func TestTheRequesterCannotAnswer(t *testing.T) {
	me := policy.Actor{Kind: policy.Operator, Name: "me"}
	r := approval.Request{State: approval.Pending, Requester: me.String(), ExpiresAt: time.Now().Add(time.Hour)}
	is.New(t).Equal(envelope.CodeOf(r.Decide(me, approval.Approved, "", time.Now())), "approval.own_request")
}

func TestLocalModeCannotAsk(t *testing.T) {
	h := mosaictest.New(t, needApproval(""))
	_, err := git.IssueComment.Call(t.Context(), h, git.CommentInput{Repo: h.Repo, Number: 1, Body: "Hi"})
	is.New(t).Equal(envelope.CodeOf(err), "approval.broker_only")
}
