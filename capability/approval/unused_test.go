package approval_test

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// stepped is a write that needs approval, and whose two halves a test supplies.
type stepped struct {
	gated
	write         capability.Capability[capability.None, capability.None]
	prepare, send func() error
	id            string
}

// newStepped returns a write that has been approved.
func newStepped(t *testing.T) *stepped {
	t.Parallel()
	type none = capability.None
	s := &stepped{prepare: func() error { return nil }}
	s.write = capability.DefineWrite(capability.Spec{ID: "test.write", Summary: "Write", Effect: capability.BoundedMutation},
		func(ctx context.Context, w *capability.Write, _, _ none) (none, error) {
			return capability.Once(ctx, w, capability.Step[none, none]{
				Name:    "write",
				Prepare: func(context.Context) (none, error) { return none{}, s.prepare() },
				Send:    func(context.Context, none) (none, error) { return none{}, s.send() },
			})
		})
	grant := mosaictest.WithGrants(policy.Rule{Lanes: []string{"*"}, Capabilities: []string{s.write.ID}, Approval: true})
	s.gated = gated{Harness: mosaictest.New(t, mosaictest.Brokered(), mosaictest.WithCapabilities(s.write), grant), t: t}
	s.id = approval.IDOf(s.call())
	is.New(t).NoErr(s.answer(approval.Approve, s.id))
	return s
}

func (s *stepped) call(options ...capability.CallOption) envelope.Result[capability.None] {
	res, _ := s.write.Call(s.t.Context(), s, capability.None{}, options...)
	return res
}

func TestOfCallsThatPassTheGateTogetherOneSends(t *testing.T) {
	const together = 4
	is, s := is.New(t), newStepped(t)
	var prepared, calls sync.WaitGroup
	var sent, refused atomic.Int32
	prepared.Add(together)
	s.prepare = func() error { prepared.Done(); prepared.Wait(); return nil }
	s.send = func() error { sent.Add(1); return nil }
	for range together {
		calls.Go(func() {
			if res := s.call(capability.WithKey("key-" + envelope.NewID())); res.Has(approval.CodeRequired) && !res.Has("approval.kept") {
				refused.Add(1)
			}
		})
	}
	calls.Wait()
	is.Equal([]int32{sent.Load(), refused.Load()}, []int32{1, together - 1})
}

func TestARejectionCountsUntilTheWriteIsSent(t *testing.T) {
	s := newStepped(t)
	s.prepare = func() error { return s.answer(approval.Reject, s.id) }
	s.send = func() error { t.Error("it was sent"); return nil }
	is.New(t).True(s.call().Has("approval.rejected"))
}

func TestAnAttemptToSendBindsTheApprovalToItsKey(t *testing.T) {
	is, s := is.New(t), newStepped(t)
	s.send = func() error { return envelope.Unavailable.New("test.down", "nothing was sent") }
	res := s.call()
	is.True(res.Has("approval.kept"))
	s.send = func() error { return envelope.Failed.New("test.refused", "the provider refused") }
	res = s.call(capability.WithKey(res.IdempotencyKey))
	is.True(res.Has("test.refused") && !res.Has("approval.kept"))
	is.True(s.call().Has(approval.CodeRequired))
}
