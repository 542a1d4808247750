package capability

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Definition is a capability with its types erased, as engines and front-ends see it.
type Definition struct {
	Spec
	// In, Out and Port are the types of the handler's input, output and port.
	In, Out, Port reflect.Type

	fields func() []Field
	run    func(ctx context.Context, w *Write, port, in any) (any, error)
}

// Entry is anything that a catalog can hold: any Capability.
type Entry interface {
	Erased() *Definition
}

// Erased returns d.
func (d *Definition) Erased() *Definition { return d }

// Fields returns the fields of the input, in order. The caller must not change them.
func (d *Definition) Fields() []Field { return d.fields() }

// Field returns the input's field with the given name.
func (d *Definition) Field(name string) (Field, bool) {
	for _, f := range d.Fields() {
		if f.Name == name {
			return f, true
		}
	}
	return Field{}, false
}

// Capability is a typed operation. Call it through any Invoker.
type Capability[In, Out any] struct {
	*Definition
}

// Define declares a capability. The engine hands the handler a P from the last
// [Provider] that supplies one; use [None] for no port.
//
// If the spec is a mutation, the whole handler is its one write, and has no
// read-back. It must then return Unavailable only if nothing was sent, and Failed
// only if the provider refused. [DefineWrite] gives finer steps.
//
// Define is meant for package-level variables: it does no reflection, and it panics
// on a malformed spec.
func Define[P, In, Out any](spec Spec, handler func(ctx context.Context, port P, in In) (Out, error)) Capability[In, Out] {
	return define(spec, func(ctx context.Context, w *Write, port P, in In) (Out, error) {
		if w == nil {
			return handler(ctx, port, in)
		}
		return Once(ctx, w, Step[None, Out]{
			Name: spec.ID,
			Send: func(ctx context.Context, _ None) (Out, error) { return handler(ctx, port, in) },
		})
	})
}

// DefineWrite declares a mutation whose handler makes each of its writes through
// [Once]. The engine runs that same handler to send, to resume, to reconcile and for
// a dry run, so outside Once it may only read.
func DefineWrite[P, In, Out any](spec Spec, handler func(ctx context.Context, w *Write, port P, in In) (Out, error)) Capability[In, Out] {
	if !spec.Mutates() {
		panic("capability: DefineWrite needs a mutation, but " + spec.ID + " is a read")
	}
	return define(spec, handler)
}

func define[P, In, Out any](spec Spec, handler func(context.Context, *Write, P, In) (Out, error)) Capability[In, Out] {
	in := reflect.TypeFor[In]()
	return Capability[In, Out]{&Definition{
		Spec: complete(spec), In: in, Out: reflect.TypeFor[Out](), Port: reflect.TypeFor[P](),
		fields: sync.OnceValue(func() []Field { return fieldsOf(in) }),
		run: func(ctx context.Context, w *Write, port, input any) (any, error) {
			return handler(ctx, w, port.(P), *input.(*In))
		},
	}}
}

func complete(s Spec) Spec {
	if !envelope.ValidID(s.ID) || s.Summary == "" || s.Effect != Read && s.Effect != BoundedMutation && s.Effect != PrivilegedMutation {
		panic(fmt.Sprintf("capability: the spec %q needs an ID, a Summary and an Effect", s.ID))
	}
	s.Path = cmp.Or(s.Path, strings.ReplaceAll(s.ID, ".", " "))
	s.Timeout = cmp.Or(s.Timeout, 30*time.Second)
	s.Idempotency = cmp.Or(s.Idempotency, UncertainNoRetry)
	if !s.Mutates() {
		s.Idempotency = ReadOnly
	}
	if s.Effect == PrivilegedMutation && s.Access != policy.Operators {
		s.Access = policy.Named
	}
	if s.Effect == PrivilegedMutation || s.Access == policy.Operators || s.Access == policy.Visitors || s.Credential.Shared() {
		s.Place = BrokerOnly
	}
	return s
}

// None is an empty input, port or mark.
type None struct{}
