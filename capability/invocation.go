package capability

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
)

// Invocation is one running call, as its handler and its ports see it. An engine
// makes it. Its methods are safe for concurrent use.
type Invocation struct {
	Spec  *Spec
	Actor policy.Actor
	// Target is the canonical target that policy allowed.
	Target        envelope.Scalars
	CorrelationID string
	// Key is a mutation's idempotency key.
	Key string
	// Masker hides the secrets that the call has touched from all that it returns.
	Masker redact.Masker

	Ports       Ports
	Credentials Credentials
	// Report passes progress on. It is nil if nobody listens.
	Report ProgressFunc
	// Recheck asks policy about the call as if one target field had another value. It is
	// for a second spelling that only configuration reveals, which must not get past a deny.
	Recheck func(field, value string) error

	mu    sync.Mutex
	notes []envelope.Diagnostic
}

type invocationKey struct{}

// Current returns the call that ctx belongs to. Outside a call, as when a test uses an
// adapter directly, it returns an empty one.
func Current(ctx context.Context) *Invocation {
	if call, ok := ctx.Value(invocationKey{}).(*Invocation); ok {
		return call
	}
	return &Invocation{Spec: &Spec{}}
}

// Run opens the handler's port and runs it. Only an engine calls it, after policy.
// w is nil for a read.
func (b *Bound) Run(ctx context.Context, call *Invocation, w *Write) (any, error) {
	ctx = context.WithValue(ctx, invocationKey{}, call)
	port, err := call.Ports.open(ctx, call, b.Port)
	if err != nil {
		return nil, err
	}
	return b.run(ctx, w, reflect.ValueOf(port), b.in.Elem())
}

// TargetText returns a target field as text, or "" if it is absent.
func (c *Invocation) TargetText(name string) string {
	if value, ok := c.Target[name]; ok {
		return fmt.Sprint(value)
	}
	return ""
}

// Note adds a diagnostic that does not change the verdict.
func (c *Invocation) Note(code, format string, args ...any) {
	c.Add(envelope.Diagnostic{Code: code, Message: fmt.Sprintf(format, args...)})
}

// Add is Note for ready diagnostics. It skips those already present.
func (c *Invocation) Add(notes ...envelope.Diagnostic) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, note := range notes {
		if !slices.Contains(c.notes, note) {
			c.notes = append(c.notes, note)
		}
	}
}

// Notes returns what Note and Add collected.
func (c *Invocation) Notes() []envelope.Diagnostic {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notes)
}

// Progress tells a waiting caller what is going on.
func (c *Invocation) Progress(format string, args ...any) {
	if c.Report != nil {
		_ = c.Report(envelope.Progress{Message: fmt.Sprintf(format, args...)}) // a lost status line harms nothing
	}
}

// Emit streams one item to the caller, ahead of the result. After an error, stop.
func Emit[T any](ctx context.Context, item T) error {
	report := Current(ctx).Report
	if report == nil {
		return envelope.Invalid.New("stream.unsupported", "this call streams its items, and the caller does not listen; use the command line, capability.WithProgress, or Accept: application/x-ndjson")
	}
	raw, err := json.Marshal(item, OutputOptions)
	if err != nil {
		return err
	}
	return report(envelope.Progress{Item: raw})
}
