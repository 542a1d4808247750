package operation

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Fleet is every actor's part of the ledger, as an operator may use it.
type Fleet struct {
	// Uncertain returns up to limit writes whose outcome is not known, newest first.
	Uncertain func(ctx context.Context, limit int) ([]Entry, error)
	// As returns an Invoker that calls as an entry's owner.
	As func(owner string) capability.Invoker
}

// Owned is a write with its owner.
type Owned struct {
	Owner string `json:"owner" view:"column"`
	Operation
}

// FleetList lists everyone's uncertain writes.
var FleetList = capability.Define(capability.Spec{
	ID: "admin.operation.list", Summary: "List everyone's uncertain writes, newest first",
	Examples: []string{"mosaic admin operation list"}, Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, fleet Fleet, page capability.Page) (capability.List[Owned], error) {
	entries, err := fleet.Uncertain(ctx, page.Max()+1)
	writes := make([]Owned, len(entries))
	for i := range entries {
		writes[i] = Owned{entries[i].Owner, entries[i].Operation()}
	}
	return capability.Peeked(writes, page), err
})

// OwnedInput names someone else's write.
type OwnedInput struct {
	Owner string `json:"owner" role:"target,positional" validate:"required,max=200,contains=:" help:"Whose write it is, such as seat:dev-1"`
	KeyInput
}

// FleetReconcile is Reconcile in the owner's name.
var FleetReconcile = onBehalf(Reconcile, capability.Spec{
	ID: "admin.operation.reconcile", Summary: "Find out whether someone's uncertain write landed",
	Examples: []string{"mosaic admin operation reconcile seat:dev-1 auto-5f0c2d9e41b7a3c68d10"}, Effect: capability.Read,
})

// FleetAbandon is Abandon in the owner's name.
var FleetAbandon = onBehalf(Abandon, capability.Spec{
	ID: "admin.operation.abandon", Summary: "Give up on someone's uncertain write",
	Examples: []string{"mosaic admin operation abandon seat:dev-1 auto-5f0c2d9e41b7a3c68d10"},
	Effect:   capability.PrivilegedMutation, Idempotency: capability.ProviderNative,
})

func onBehalf(own capability.Capability[KeyInput, Operation], spec capability.Spec) capability.Capability[OwnedInput, Owned] {
	spec.Access = policy.Operators
	spec.Description = "It calls " + own.ID + " with the owner's rights. The trail has both calls, under one correlation id."
	return capability.Define(spec, func(ctx context.Context, fleet Fleet, in OwnedInput) (Owned, error) {
		res, err := own.Call(ctx, fleet.As(in.Owner), in.KeyInput, capability.WithCorrelationID(capability.Current(ctx).CorrelationID))
		if err != nil && res.Data.Key != "" {
			err = envelope.Classify(err, envelope.Uncertain).WithData()
		}
		return Owned{in.Owner, res.Data}, err
	})
}
