package approval_test

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/approval"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

func TestARequestLastsAnHourOrAtMostSevenDays(t *testing.T) {
	act := capability.Define(capability.Spec{ID: "t.act", Summary: "Act", Effect: capability.BoundedMutation},
		func(context.Context, approval.Docket, capability.None) (capability.None, error) {
			return capability.None{}, nil
		})
	catalog := capability.NewCatalog(approval.Domain).With(act)
	granting := func(expires string) policy.Document {
		return policy.Document{SchemaVersion: 1, Grants: []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{act.ID}, Approval: true, ApprovalExpires: expires}}}
	}
	is.New(t).True(policy.Check(granting("168h1ms"), catalog.Subjects()) != nil)
	for expires, life := range map[string]time.Duration{"": time.Hour, "168h": 7 * 24 * time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			is, ctx, db := is.New(t), t.Context(), storetest.OnSQLite(t)
			is.NoErr(policy.Check(granting(expires), catalog.Subjects()))
			block, _ := aes.NewCipher(make([]byte, 32))
			aead, _ := cipher.NewGCMWithRandomNonce(block)
			trail, err := db.Trail(ctx, make([]byte, 32))
			is.NoErr(err)
			rules, docket := policy.New(granting(expires), 1), db.Approvals(aead)
			e := engine.New(engine.Config{
				Catalog: catalog, Policy: func() *policy.Policy { return rules }, Ledger: db.Ledger(), Trail: trail,
				Approvals: docket, Ports: capability.Ports{capability.Supply(docket)},
			})
			call := func(seat string) envelope.Result[capability.None] {
				res, _ := act.Call(ctx, e.As(policy.Actor{Kind: policy.Seat, Name: seat, Lane: "dev"}), capability.None{})
				return res
			}
			approve := func(id string) error {
				_, err := approval.Approve.Call(ctx, e.As(policy.Actor{Kind: policy.Operator, Name: "root"}), approval.AnswerInput{IDInput: approval.IDInput{ID: id}})
				return err
			}
			used, unused, unanswered := approval.IDOf(call("prompt")), approval.IDOf(call("late")), approval.IDOf(call("ignored"))
			waiter, began := e.As(policy.Actor{Kind: policy.Seat, Name: "ignored", Lane: "dev"}), time.Now()
			waited, _ := approval.Wait.Call(ctx, waiter, approval.WaitInput{IDInput: approval.IDInput{ID: unanswered}})
			is.True(waited.Status == envelope.Failed && waited.Has("approval.timeout"))
			patient := make(chan error, 1)
			go func() {
				_, err := act.Call(ctx, approval.Waiting(waiter), capability.None{}, approval.WithWait())
				patient <- err
			}()

			time.Sleep(life - time.Since(began) - time.Millisecond)
			is.NoErr(approve(used))
			is.NoErr(approve(unused))
			is.NoErr(call("prompt").Err())

			time.Sleep(2 * time.Millisecond)
			is.True(call("late").Has(approval.CodeRequired))
			is.Equal(envelope.CodeOf(approve(unanswered)), "approval.closed")
			is.Equal(envelope.CodeOf(<-patient), "approval.expired") // it outlasted each wait's timeout
		})
	}
}
