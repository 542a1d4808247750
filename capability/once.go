package capability

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// OutputOptions are the options with which a handler's output is marshalled. Text
// from outside may be malformed, and must not cost the caller its result.
var OutputOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// Step is one write to a provider. M is its mark and T its result. The ledger stores
// both as JSON, so neither may hold a body or a secret.
//
// During a reconcile private input is withheld. So Find may use only the mark, the
// target and the arguments; and which steps a handler takes may depend only on those,
// on whether a text was given, and on the results of earlier steps.
type Step[M, T any] struct {
	// Name is unique within the handler, and reads well after "done:".
	Name string
	// Prepare, if set, checks and resolves by reading, just before a first send. It
	// returns what Find needs to tell this write from older ones.
	Prepare func(ctx context.Context) (M, error)
	// Foresee, if set, runs after Prepare in a dry run only. It looks up what a real
	// call leaves for the provider to refuse.
	Foresee func(ctx context.Context) error
	// Send writes, and checks the reply against what was asked. It returns
	// Unavailable only if nothing was sent, and Failed, Invalid or Denied only if
	// nothing changed. Any other error is uncertain. See also [Unconfirmed].
	Send func(ctx context.Context, mark M) (T, error)
	// Find, if set, reads back, and returns everything that could be this write.
	// Exactly one match confirms it.
	Find func(ctx context.Context, mark M) ([]T, error)
	// Ref names the thing that the write created, so that two keys never claim the
	// same one. Leave it nil for a write that only sets a state.
	Ref func(T) string
}

// Unconfirmed makes any error uncertain. Use it in Send for what goes wrong after the
// write has gone out, such as a read that checks it.
func Unconfirmed(err error) error {
	if err == nil {
		return nil
	}
	e := *envelope.Classify(err, envelope.Uncertain)
	e.Status, e.Retryable = envelope.Uncertain, false
	return &e
}

// Write is a mutation's hold on its idempotency key.
type Write struct {
	// Perform is the engine's side of Once.
	Perform func(ctx context.Context, step RawStep) (jsontext.Value, error)
}

// RawStep is a Step with its types erased. Foresee and Find may be nil.
type RawStep struct {
	Name    string
	Prepare func(ctx context.Context) (jsontext.Value, error)
	Foresee func(ctx context.Context) error
	Send    func(ctx context.Context, mark jsontext.Value) (Outcome, error)
	Find    func(ctx context.Context, mark jsontext.Value) ([]Outcome, error)
}

// Outcome is a step's result with its Ref.
type Outcome struct {
	Ref  string
	Data jsontext.Value
}

// Once performs step at most once for the call's key, however often the handler runs.
// A step that is done returns its stored result, and one that may have been sent is
// read back. Return its error at once, and call it from one goroutine only.
func Once[M, T any](ctx context.Context, w *Write, step Step[M, T]) (T, error) {
	var result T
	raw := RawStep{Name: step.Name, Prepare: step.prepare, Foresee: step.Foresee}
	raw.Send = func(ctx context.Context, stored jsontext.Value) (_ Outcome, err error) {
		var mark M
		if err = json.Unmarshal(stored, &mark); err == nil {
			result, err = step.Send(ctx, mark)
		}
		if err != nil {
			return Outcome{}, err
		}
		return step.outcome(result)
	}
	if step.Find != nil {
		raw.Find = step.find
	}
	data, err := w.Perform(ctx, raw)
	if err != nil {
		return result, err
	}
	var stored T
	err = json.Unmarshal(data, &stored)
	return stored, err
}

func (s Step[M, T]) prepare(ctx context.Context) (_ jsontext.Value, err error) {
	var mark M
	if s.Prepare != nil {
		if mark, err = s.Prepare(ctx); err != nil {
			return nil, err
		}
	}
	return json.Marshal(mark, OutputOptions)
}

func (s Step[M, T]) find(ctx context.Context, stored jsontext.Value) ([]Outcome, error) {
	var mark M
	if err := json.Unmarshal(stored, &mark); err != nil {
		return nil, err
	}
	matches, err := s.Find(ctx, mark)
	outcomes := make([]Outcome, len(matches))
	for i := 0; i < len(matches) && err == nil; i++ {
		outcomes[i], err = s.outcome(matches[i])
	}
	return outcomes, err
}

func (s Step[M, T]) outcome(result T) (o Outcome, err error) {
	if s.Ref != nil {
		o.Ref = s.Ref(result)
	}
	o.Data, err = json.Marshal(result, OutputOptions)
	return o, err
}
