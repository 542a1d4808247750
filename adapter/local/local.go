// Package local runs calls in the caller's own process, with the caller's own
// credentials. It takes the caller's word for who it is, so it is no security boundary.
package local

import (
	"cmp"
	"context"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// DefaultSeat is the seat of a caller that names none.
const DefaultSeat = "local"

// Config holds what local mode needs.
type Config struct {
	// Engine is used without its Policy and Trail.
	Engine engine.Config
	Policy policy.Document
}

// Invoker is the capability.Invoker of local mode.
type Invoker struct {
	engine *engine.Engine
}

// New returns an invoker. It opens nothing.
func New(config Config) *Invoker {
	config.Engine.Trail = nil
	config.Engine.Policy = sync.OnceValue(func() *policy.Policy { return policy.New(config.Policy, 0) })
	return &Invoker{engine.New(config.Engine)}
}

// Invoke runs the call as the actor that it hints at.
func (i *Invoker) Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	return i.engine.Invoke(ctx, policy.Actor{
		Kind: policy.Seat,
		Name: cmp.Or(req.ActorHint.Seat, DefaultSeat),
		Lane: cmp.Or(strings.ToLower(req.ActorHint.Lane), policy.Implementer),
	}, req, input)
}

var _ capability.Invoker = (*Invoker)(nil)
