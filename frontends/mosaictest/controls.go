package mosaictest

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Case is one good call of a capability. From it follow the five controls that every
// capability needs, and its place in suites that try the whole catalog.
type Case struct {
	*capability.Definition
	// Lane is a lane that may make the call. It defaults to the orchestrator's, or Operator.
	Lane string
	// Options are what the harness needs for the call.
	Options []Option
	// Prepare seeds the harness and returns the call.
	Prepare func(h *Harness) (envelope.Request, envelope.Input)
	// Expected reports whether data is what the call should return.
	Expected func(h *Harness, data jsontext.Value) bool
}

// NewCase makes a Case from typed functions. expected must reject an empty Out.
func NewCase[In, Out any](c capability.Capability[In, Out], prepare func(h *Harness) In, expected func(h *Harness, out Out) bool, options ...Option) Case {
	lane := policy.Orchestrator
	if c.Access == policy.Operators || c.Access == policy.Visitors {
		lane = Operator
	}
	if c.Place == capability.BrokerOnly || c.Place == capability.InStore {
		options = append(slices.Clip(options), Brokered())
	}
	return Case{
		Definition: c.Definition, Lane: lane, Options: options,
		Prepare: func(h *Harness) (envelope.Request, envelope.Input) {
			req, input, err := c.Request(prepare(h))
			h.must(err)
			if c.Idempotency == capability.RequiredKey {
				req.IdempotencyKey = envelope.NewID()
			}
			return req, input
		},
		Expected: func(h *Harness, data jsontext.Value) bool {
			var out Out
			return json.Unmarshal(data, &out) == nil && expected(h, out)
		},
	}
}

// As returns the case with another Lane.
func (c Case) As(lane string) Case { c.Lane = lane; return c }

// trial is a prepared call on a fresh harness.
type trial struct {
	*Harness
	Case
	req   envelope.Request
	input envelope.Input
}

func (c Case) trial(t *testing.T, options []Option) trial {
	h := New(t, slices.Concat(c.Options, options)...)
	req, input := c.Prepare(h)
	return trial{h, c, req, input}
}

func (tr trial) call() envelope.Raw {
	return tr.Harness.As(tr.Lane).Invoke(capability.WithProgress(tr.t.Context(), func(envelope.Progress) error { return nil }), tr.req, tr.input)
}

// Controls runs the five controls, each on a harness of its own: the call is allowed;
// is denied when only policy differs; is invalid when malformed; shows no credential;
// and can be told from a call that went wrong.
func (c Case) Controls(t *testing.T, options ...Option) {
	deny := WithDenies(policy.Rule{Lanes: []string{c.Lane}, Capabilities: []string{c.ID}})
	t.Run("allowed", func(t *testing.T) { c.trial(t, options).allowed(t) })
	t.Run("denied", func(t *testing.T) { c.trial(t, append(slices.Clip(options), deny)).denied(t) })
	t.Run("malformed", func(t *testing.T) { c.trial(t, options).malformed(t) })
	t.Run("redacted", func(t *testing.T) { is.New(t).NoErr(c.trial(t, options).redacted()) })
	t.Run("discriminating", func(t *testing.T) { c.trial(t, options).discriminating(t) })
}

func (tr trial) allowed(t *testing.T) {
	is := is.New(t)
	res := tr.call()
	is.NoErr(res.Err())
	if !tr.Expected(tr.Harness, res.Data) {
		t.Fatalf("unexpected data: %s", res.Data)
	}
	is.Equal(res.IdempotencyKey != "", tr.Mutates()) // a write returns its key
	is.Equal(res.Audit.Recorded, res.ExecutionMode == envelope.Mosaicd)
	is.Equal(res.IdentityTrust == envelope.RuntimeVerified, res.ExecutionMode == envelope.Mosaicd)
	schema, err := tr.OutputSchema().Resolve(nil)
	is.NoErr(err)
	var data any
	is.NoErr(json.Unmarshal(res.Data, &data))
	is.NoErr(schema.Validate(data)) // the data fits the published schema
}

func (tr trial) denied(t *testing.T) {
	is := is.New(t)
	before := tr.Forge.Calls()
	lanes := []string{tr.Lane} // under a deny
	if tr.Access == policy.Operators || tr.Access == policy.Visitors {
		lanes = []string{policy.Orchestrator}
	}
	if tr.Access != policy.Anyone {
		lanes = append(lanes, "no-such-lane")
	}
	for _, tr.Lane = range lanes {
		res := tr.call()
		if res.Status != envelope.Denied {
			t.Fatalf("in the lane %q the call is %s, not denied; grant it only to the lanes that need it, and not to \"*\"", tr.Lane, res.Status)
		}
		is.True(res.Data == nil)
	}
	is.Equal(tr.Forge.Calls(), before) // refused before provider access
}

func (tr trial) malformed(t *testing.T) {
	is := is.New(t)
	before, good := tr.Forge.Calls(), tr.req
	try := func(spoil func(req *envelope.Request)) {
		tr.req.Target, tr.req.Arguments = maps.Clone(good.Target), maps.Clone(good.Arguments)
		spoil(&tr.req)
		is.Equal(tr.call().Status, envelope.Invalid)
	}
	try(func(req *envelope.Request) { req.Target["noSuchField"] = "x" })
	for name, value := range good.Target {
		try(func(req *envelope.Request) { req.Target[name] = 1.5 })
		try(func(req *envelope.Request) { req.Arguments[name] = value }) // under another role
	}
	for name := range tr.input {
		try(func(req *envelope.Request) { req.Arguments[name] = "in the open" })
	}
	if _, ok := good.Target["repo"]; ok {
		for _, repo := range []string{"widgets", "acme/..", "acme/a/b", "acme/a%2fb", "acme/a?b"} {
			try(func(req *envelope.Request) { req.Target["repo"] = repo })
		}
	}
	is.Equal(tr.Forge.Calls(), before)
}

func (tr trial) discriminating(t *testing.T) {
	is := is.New(t)
	empty, err := json.Marshal(reflect.Zero(tr.Out).Interface())
	is.NoErr(err)
	is.True(!tr.Expected(tr.Harness, empty)) // the case's own check can fail
	tr.Forge.FailReads(fault.EmptyObject)
	tr.Forge.Inject(fault.EmptyObject, fault.Always, fault.IsWrite)
	before := tr.Forge.Calls()
	if res := tr.call(); tr.Forge.Calls() > before && res.Status == envelope.Succeeded && tr.Expected(tr.Harness, res.Data) {
		t.Fatalf("it passed although the forge answered only {}: %s", res.Data)
	}
}
