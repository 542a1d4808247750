package engine

import (
	"context"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// book is the operation.Book of one call's actor.
type book struct {
	engine *Engine
	caller *capability.Invocation
}

func (b book) Operations(ctx context.Context, unresolvedOnly bool, limit int) ([]operation.Entry, error) {
	entries, err := b.engine.config.Ledger.List(ctx, b.caller.Actor.String(), unresolvedOnly, limit)
	return entries, ledgerError(err)
}

// open holds one of the actor's keys, or the key that it stands for.
func (b book) open(ctx context.Context, key string) (*journal, error) {
	c := b.engine.newCall(b.caller.Actor, envelope.Request{CorrelationID: b.caller.CorrelationID})
	unknown := envelope.Invalid.New("operation.unknown", "you have no write under this key, so nothing was sent under it; see `mosaic operation list`").At("key")
	if key == b.caller.Key {
		return nil, unknown
	}
	claim, err := c.hold(ctx, key)
	if err != nil {
		return nil, err
	}
	switch entry := claim.Entry(); entry.State {
	case operation.Free:
		claim.Release()
		return nil, unknown
	case operation.Alias:
		claim.Release()
		return b.open(ctx, entry.AliasOf)
	default:
		c.Key = key
		return &journal{call: c, claim: claim, entry: entry, readOnly: true}, nil
	}
}

func (b book) Reconcile(ctx context.Context, key string) (operation.Entry, error) {
	j, err := b.open(ctx, key)
	if err != nil {
		return operation.Entry{}, err
	}
	defer j.claim.Release()
	if err := j.restore(); err != nil {
		return operation.Entry{}, err
	}
	v := j.resume(ctx)
	if v.status == envelope.Succeeded {
		b.caller.Add(v.diagnostics...)
	}
	return j.entry, envelope.Raw{Status: v.status, Diagnostics: v.diagnostics}.Err()
}

// restore rebuilds the entry's call, which policy must still allow.
func (j *journal) restore() error {
	d := j.engine.config.Catalog.Lookup(j.entry.CapabilityID)
	if d == nil {
		return envelope.Unavailable.New("capability.unknown", "this program lacks %s; reconcile with the one that made the write", j.entry.CapabilityID)
	}
	bound, err := d.Rebind(envelope.Request{Target: j.entry.Target, Arguments: j.entry.Arguments}, j.entry.Inputs)
	if err != nil {
		return err
	}
	j.bind(bound)
	j.Recheck = j.recheck
	return j.authorize()
}

func (b book) Abandon(ctx context.Context, key string) (operation.Entry, error) {
	j, err := b.open(ctx, key)
	if envelope.StatusOf(err) == envelope.Uncertain {
		err = envelope.Unavailable.New("operation.in_progress", "another call is working under this key; wait for it to end").Retry()
	}
	if err != nil {
		return operation.Entry{}, err
	}
	defer j.claim.Release()
	if state := j.entry.State; state == operation.Succeeded || state == operation.Failed {
		return j.entry, envelope.Invalid.New("operation.settled", "this write %s, so there is nothing to abandon", state).At("key")
	}
	j.entry.State = operation.Abandoned
	return j.entry, ledgerError(j.claim.Save(ctx, j.entry))
}
