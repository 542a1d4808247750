package engine

import (
	"context"
	"maps"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
)

// Recheck asks policy about the running call as if one target field had another value.
// It is for a target whose second spelling only configuration reveals: without it, a
// caller could use that spelling to get past a deny.
func Recheck(ctx context.Context, field, value string) error {
	running := capability.Current(ctx)
	port, err := capability.Open[operation.Book](ctx, running)
	if err != nil {
		return err
	}
	own, ok := port.(book)
	if !ok {
		return envelope.Denied.New("policy.denied", "policy cannot be asked about this spelling of %s; use %q", field, value)
	}
	c := &call{engine: own.engine}
	c.Spec, c.Actor, c.Target = running.Spec, running.Actor, maps.Clone(running.Target)
	c.Target[field] = value
	return c.authorize()
}
