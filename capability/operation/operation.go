package operation

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Operation is a write as its owner sees it.
type Operation struct {
	Key           string           `json:"key" view:"column"`
	State         State            `json:"state" view:"column"`
	CapabilityID  string           `json:"capabilityId" view:"column"`
	Target        envelope.Scalars `json:"target" view:"flex"`
	CorrelationID string           `json:"correlationId"`
	CreatedAt     time.Time        `json:"createdAt" view:"column"`
	// Result is the data of the write, once it is known.
	Result jsontext.Value `json:"result,omitzero"`
}

// Operation returns the owner's view of e.
func (e *Entry) Operation() Operation {
	return Operation{e.Key, e.State, e.CapabilityID, e.Target, e.CorrelationID, e.CreatedAt, e.Data}
}

// Book is the calling actor's part of the ledger. The engine supplies it.
type Book interface {
	Operations(ctx context.Context, unresolvedOnly bool, limit int) ([]Entry, error)
	// Reconcile reads back, and never sends. Its error is the operation's verdict.
	Reconcile(ctx context.Context, key string) (Entry, error)
	Abandon(ctx context.Context, key string) (Entry, error)
}

// ListInput selects operations.
type ListInput struct {
	Unresolved bool `json:"unresolved" role:"argument" help:"Only writes whose outcome is not known"`
	capability.Page
}

// KeyInput names one operation.
type KeyInput struct {
	Key string `json:"key" role:"target,positional" validate:"required,max=128" help:"Idempotency key of the write"`
}

// List lists the caller's writes.
var List = capability.Define(capability.Spec{
	ID: "operation.list", Summary: "List your writes, newest first",
	Examples: []string{"mosaic operation list --unresolved"},
	Effect:   capability.Read, Access: policy.Anyone,
}, func(ctx context.Context, book Book, in ListInput) (capability.List[Operation], error) {
	entries, err := book.Operations(ctx, in.Unresolved, in.Max()+1)
	operations := make([]Operation, len(entries))
	for i := range entries {
		operations[i] = entries[i].Operation()
	}
	return capability.Peeked(operations, in.Page), err
})

// Reconcile finds out whether an uncertain write landed.
var Reconcile = capability.Define(capability.Spec{
	ID: "operation.reconcile", Summary: "Find out whether an uncertain write landed",
	Description: "Reads the provider and never writes to it. The verdict is that of the write. Finding nothing " +
		"proves nothing, since the write could still arrive, so the verdict then stays uncertain.",
	Examples: []string{"mosaic operation reconcile auto-5f0c2d9e41b7a3c68d10"},
	Effect:   capability.Read, Access: policy.Anyone,
}, func(ctx context.Context, book Book, in KeyInput) (Operation, error) {
	entry, err := book.Reconcile(ctx, in.Key)
	if err != nil && entry.State != Free {
		err = envelope.Classify(err, envelope.Uncertain).WithData()
	}
	return entry.Operation(), err
})

// Abandon gives up on an uncertain write.
var Abandon = capability.Define(capability.Spec{
	ID: "operation.abandon", Summary: "Give up on an uncertain write, so that the same request can be sent anew",
	Description: "Do this only when you have checked that the write did not land, or a duplicate would do no harm. " +
		"The abandoned key itself is never sent again.",
	Examples: []string{"mosaic operation abandon auto-5f0c2d9e41b7a3c68d10"},
	Effect:   capability.BoundedMutation, Idempotency: capability.ProviderNative, Access: policy.Anyone,
}, func(ctx context.Context, book Book, in KeyInput) (Operation, error) {
	entry, err := book.Abandon(ctx, in.Key)
	return entry.Operation(), err
})

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"operation": "Look into your writes, and settle uncertain ones", "admin operation": "Settle anyone's uncertain writes"},
	Capabilities: []capability.Entry{List, Reconcile, Abandon, FleetList, FleetReconcile, FleetAbandon},
}
