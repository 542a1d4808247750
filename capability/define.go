package capability

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Definition is a capability with its types erased, as engines and front-ends see it.
type Definition struct {
	Spec
	// In, Out and Port are the types of the handler's input, output and port.
	In, Out, Port reflect.Type
	// Stepwise says that it came from DefineWrite, so a dry run gets as far as its first step.
	Stepwise bool

	handler   any
	described sync.Once
	fields    []Field
}

// Entry is anything that a catalog can hold: any Capability.
type Entry interface {
	Erased() *Definition
}

// Erased returns d.
func (d *Definition) Erased() *Definition { return d }

// Fields returns the fields of the input, in order. The caller must not change them.
func (d *Definition) Fields() []Field {
	d.described.Do(func() { d.fields = fieldsOf(d.In) })
	return d.fields
}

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
// Define is meant for package-level variables: it looks at no field yet, and it panics
// on a malformed spec.
func Define[P, In, Out any](spec Spec, handler func(ctx context.Context, port P, in In) (Out, error)) Capability[In, Out] {
	return Capability[In, Out]{define(spec, handler, false)}
}

// DefineWrite declares a mutation whose handler makes each of its writes through
// [Once]. The engine runs that same handler to send, to resume, to reconcile and for
// a dry run, so outside Once it may only read.
func DefineWrite[P, In, Out any](spec Spec, handler func(ctx context.Context, w *Write, port P, in In) (Out, error)) Capability[In, Out] {
	return Capability[In, Out]{define(spec, handler, true)}
}

// define erases the handler's types, which its caller's signature has checked. Code that kept
// them would be compiled once for each capability, and add a megabyte to the program.
func define(spec Spec, handler any, stepwise bool) *Definition {
	if stepwise && !spec.Mutates() {
		panic("capability: DefineWrite needs a mutation, but " + spec.ID + " is a read")
	}
	t := reflect.TypeOf(handler)
	return &Definition{Spec: complete(spec), Port: t.In(t.NumIn() - 2), In: t.In(t.NumIn() - 1), Out: t.Out(0), handler: handler, Stepwise: stepwise}
}

// run calls the handler. w is nil for a read.
func (d *Definition) run(ctx context.Context, w *Write, port, in reflect.Value) (any, error) {
	call := func(args ...reflect.Value) (any, error) {
		results := reflect.ValueOf(d.handler).Call(args)
		err, _ := results[1].Interface().(error)
		return results[0].Interface(), err
	}
	switch {
	case d.Stepwise:
		return call(reflect.ValueOf(ctx), reflect.ValueOf(w), port, in)
	case w == nil:
		return call(reflect.ValueOf(ctx), port, in)
	}
	return Once(ctx, w, Step[None, jsontext.Value]{Name: d.ID, Send: func(ctx context.Context, _ None) (jsontext.Value, error) {
		out, err := call(reflect.ValueOf(ctx), port, in)
		data, marshalErr := json.Marshal(out, OutputOptions)
		return data, cmp.Or(err, marshalErr)
	}})
}

func complete(s Spec) Spec {
	if !envelope.ValidID(s.ID) || s.Summary == "" || s.Effect != Read && s.Effect != BoundedMutation && s.Effect != PrivilegedMutation {
		panic(fmt.Sprintf("capability: the spec %q needs an ID, a Summary and an Effect", s.ID))
	}
	s.Path = cmp.Or(s.Path, strings.ReplaceAll(s.ID, ".", " "))
	s.Timeout = cmp.Or(s.Timeout, defaultTimeout)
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

// defaultTimeout bounds a call whose spec has no Timeout.
const defaultTimeout = 30 * time.Second
