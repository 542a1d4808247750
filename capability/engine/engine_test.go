package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/fileledger"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/policy"
)

// fate is what becomes of one send.
type fate int

const (
	arrives fate = iota
	neverSent
	refused
	lostBefore
	lostAfter
	unclassified
	panics
)

// world is a provider whose sends meet scripted fates.
type world struct {
	fates   []fate
	applied []string // "<step>/<key>" for each write that took effect
	blind   bool
}

func (w *world) send(ctx context.Context, step string) (int, error) {
	var f fate
	if len(w.fates) > 0 {
		f, w.fates = w.fates[0], w.fates[1:]
	}
	if f == arrives || f >= lostAfter {
		w.applied = append(w.applied, step+"/"+capability.Current(ctx).Key)
	}
	switch f {
	case neverSent:
		return 0, envelope.Unavailable.New("down", "down").Retry()
	case refused:
		return 0, envelope.Failed.New("no", "no").Quoting("bad text: " + string(body))
	case lostBefore, lostAfter:
		return 0, envelope.Uncertain.New("lost", "lost")
	case unclassified:
		return 0, errors.New("odd")
	case panics:
		panic(string(body))
	default:
		return len(w.applied), nil
	}
}

type input struct {
	Steps []string           `json:"steps" role:"argument"`
	Body  capability.Private `json:"body" role:"input"`
}

type output struct {
	IDs []int `json:"ids"`
}

const body capability.Private = "a body that must stay private"

var write = capability.DefineWrite(capability.Spec{ID: "t.write", Summary: "Write", Effect: capability.BoundedMutation},
	func(ctx context.Context, wr *capability.Write, w *world, in input) (out output, _ error) {
		for _, name := range in.Steps {
			id, err := capability.Once(ctx, wr, capability.Step[int, int]{
				Name:    name,
				Prepare: func(context.Context) (int, error) { return len(w.applied), nil },
				Send:    func(ctx context.Context, _ int) (int, error) { return w.send(ctx, name) },
				Find: func(_ context.Context, mark int) (ids []int, _ error) {
					if w.blind {
						return nil, envelope.Unavailable.New("down", "down")
					}
					for i := mark; i < len(w.applied); i++ {
						if strings.HasPrefix(w.applied[i], name+"/") {
							ids = append(ids, i+1)
						}
					}
					return ids, nil
				},
				Ref: func(id int) string { return fmt.Sprint(id) },
			})
			if err != nil {
				return out, err
			}
			out.IDs = append(out.IDs, id)
		}
		return out, nil
	})

func plain(spec capability.Spec) capability.Capability[input, output] {
	spec.Summary, spec.Effect = "Plain", cmp.Or(spec.Effect, capability.BoundedMutation)
	return capability.Define(spec, func(ctx context.Context, w *world, _ input) (output, error) {
		id, err := w.send(ctx, "plain")
		return output{[]int{id}}, err
	})
}

var (
	blunt  = plain(capability.Spec{ID: "t.blunt"})
	native = plain(capability.Spec{ID: "t.native", Idempotency: capability.ProviderNative})
	read   = plain(capability.Spec{ID: "t.read", Effect: capability.Read})
)

type rig struct {
	*is.I
	*world
	capability.Invoker
	engine *engine.Engine
	ctx    context.Context
}

func seat(name string) policy.Actor { return policy.Actor{Kind: policy.Seat, Name: name, Lane: "dev"} }

func newRig(t *testing.T, adjust func(*engine.Config), extra ...capability.Entry) rig {
	w := &world{}
	catalog := capability.NewCatalog(operation.Domain).With(write, blunt, native, read).With(extra...)
	p := policy.New(policy.Document{Grants: []policy.Rule{{Lanes: []string{"dev"}, Capabilities: catalog.IDs()}}}, 1)
	config := engine.Config{Catalog: catalog, Policy: func() *policy.Policy { return p }, Ledger: fileledger.Ledger{Dir: t.TempDir()}, Ports: capability.Ports{capability.Supply(w)}}
	if adjust != nil {
		adjust(&config)
	}
	e := engine.New(config)
	return rig{is.New(t), w, e.As(seat("a")), e, t.Context()}
}

// call makes a call whose sends meet the given fates.
func (r rig) call(c capability.Capability[input, output], key, steps string, fates ...fate) envelope.Result[output] {
	r.fates = fates
	res, err := c.Call(r.ctx, r, input{strings.Fields(steps), body}, capability.WithKey(key))
	r.Equal(envelope.StatusOf(err), res.Status)
	text, _ := json.Marshal(res)
	r.True(!strings.Contains(string(text), string(body)))
	if res.Status == envelope.Uncertain {
		r.True(!slices.ContainsFunc(res.Diagnostics, func(d envelope.Diagnostic) bool { return d.Retryable }))
	}
	return res
}

func (r rig) reconcile(key string) envelope.Status {
	res, _ := operation.Reconcile.Call(r.ctx, r, operation.KeyInput{Key: key})
	return res.Status
}

func TestEachFateAndThenTheSameKey(t *testing.T) {
	t.Parallel()
	for f, want := range map[fate]struct {
		first, second, withoutReadBack envelope.Status
		applied                        int
	}{
		arrives:      {envelope.Succeeded, envelope.Succeeded, envelope.Succeeded, 1},
		neverSent:    {envelope.Unavailable, envelope.Succeeded, envelope.Unavailable, 1},
		refused:      {envelope.Failed, envelope.Failed, envelope.Failed, 0},
		lostBefore:   {envelope.Uncertain, envelope.Uncertain, envelope.Uncertain, 0},
		lostAfter:    {envelope.Succeeded, envelope.Succeeded, envelope.Uncertain, 1},
		unclassified: {envelope.Succeeded, envelope.Succeeded, envelope.Uncertain, 1},
		panics:       {envelope.Uncertain, envelope.Succeeded, envelope.Uncertain, 1},
	} {
		r := newRig(t, nil)
		r.Equal(r.call(write, "k", "a", f).Status, want.first)
		r.Equal(r.call(write, "k", "a").Status, want.second)
		r.Equal(len(r.applied), want.applied)

		r = newRig(t, nil)
		r.Equal(r.call(blunt, "k", "", f).Status, want.withoutReadBack)
		r.call(blunt, "k", "")
		r.Equal(len(r.applied), want.applied)
	}
}

func TestAProviderNativeWriteIsSentAgainUnderItsKey(t *testing.T) {
	r := newRig(t, nil)
	first := r.call(native, "", "", lostAfter)
	r.Equal(first.Status, envelope.Uncertain)
	r.Equal(r.reconcile(first.IdempotencyKey), envelope.Uncertain)        // which never sends
	r.Equal(r.call(native, "", "", neverSent).Status, envelope.Uncertain) // the first attempt is still open
	r.Equal(r.call(native, "", "").Status, envelope.Succeeded)
	r.Equal(r.applied, slices.Repeat([]string{"plain/" + first.IdempotencyKey}, 2))
}

func TestKeysBelongToOneActorAndOneRequest(t *testing.T) {
	r := newRig(t, nil)
	r.call(write, "k", "a")
	r.True(r.call(write, "k", "b").Has("operation.key_reused"))
	r.Invoker = r.engine.As(seat("b"))
	r.Equal(r.reconcile("k"), envelope.Invalid)
	r.Equal(r.call(write, "k", "a").Data.IDs, []int{2})
}

func TestACallWithoutAKeyContinuesTheUnresolvedOne(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.blind = true
	first := r.call(write, "", "a", lostAfter)
	generated := envelope.NewKey() // as a broker's client makes one
	r.Equal(r.call(write, generated, "a").IdempotencyKey, first.IdempotencyKey)
	r.blind = false
	r.Equal(r.call(write, "", "a").Status, envelope.Succeeded)
	r.True(r.call(write, generated, "a").Has("operation.replayed"))
	r.Equal(len(r.applied), 1)

	lost := r.call(write, "", "a", lostBefore).IdempotencyKey
	_, err := operation.Abandon.Call(r.ctx, r, operation.KeyInput{Key: lost})
	r.NoErr(err)
	r.Equal(r.call(write, "", "a").Status, envelope.Succeeded)
	r.True(r.call(write, lost, "a").Has("operation.abandoned")) // and the new write is not taken for its own
	r.Equal(len(r.applied), 2)
}

func TestAMatchThatCouldBeAnotherKeysConfirmsNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, nil)
	r.blind = true
	r.call(write, "early", "a", lostAfter)
	r.call(write, "mine", "a", lostBefore)
	r.blind = false
	r.Equal(r.reconcile("early"), envelope.Succeeded) // it is older than the second key's mark
	other := r
	other.Invoker = r.engine.As(seat("b"))
	r.Equal(other.call(write, "theirs", "a", lostAfter).Status, envelope.Uncertain)
	r.Equal(r.reconcile("mine"), envelope.Uncertain)
}

func TestTheSameKeyRunsOnlyTheStepsNeverSent(t *testing.T) {
	r := newRig(t, nil)
	stopped := r.call(write, "k", "a b c", arrives, neverSent)
	r.True(stopped.Status == envelope.Uncertain && stopped.Has("operation.incomplete"))
	r.True(slices.ContainsFunc(stopped.Diagnostics, func(d envelope.Diagnostic) bool { return d.Message == "done: a" }))
	r.Equal(r.reconcile("k"), envelope.Uncertain)
	r.Equal(r.call(write, "k", "a b c", lostAfter).Data.IDs, []int{1, 2, 3})
	r.Equal(r.applied, []string{"a/k", "b/k", "c/k"})
}

func TestADryRunWritesNothingAndLeavesTheKeyFree(t *testing.T) {
	r := newRig(t, nil)
	for _, c := range []capability.Capability[input, output]{write, blunt} {
		res, err := c.Call(r.ctx, r, input{Steps: []string{"x"}}, capability.WithKey("k"), capability.WithDryRun())
		r.NoErr(err)
		r.True(res.Has("operation.dry_run"))
		r.Equal(strings.Contains(res.Diagnostics[0].Message, "not looked up"), c == blunt)
	}
	r.Equal(len(r.applied), 0)
	r.Equal(r.call(write, "k", "a").Status, envelope.Succeeded)
}

// Whatever goes wrong in whatever order, no step happens twice for a key, a success
// names that key's own writes, and "nothing was written" is true.
func TestRandomHistories(t *testing.T) {
	t.Parallel()
	for seed := range uint64(24) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, random := newRig(t, nil), rand.New(rand.NewPCG(seed, 0))
			for range 12 {
				key := fmt.Sprint("k", random.IntN(4))
				r.blind = random.IntN(4) > 0
				res := r.call(write, key, "a b", fate(random.IntN(7)), fate(random.IntN(7)))
				r.Equal(len(slices.Compact(slices.Sorted(slices.Values(r.applied)))), len(r.applied))
				if res.Status == envelope.Succeeded {
					r.Equal([]string{r.applied[res.Data.IDs[0]-1], r.applied[res.Data.IDs[1]-1]}, []string{"a/" + key, "b/" + key})
				}
				r.True(res.Status != envelope.Unavailable || !slices.Contains(r.applied, "a/"+key))
				r.True(res.Status != envelope.Failed || !slices.Contains(r.applied, "b/"+key))
			}
		})
	}
}

func TestWhatLocalModeRefuses(t *testing.T) {
	refusals := map[string]capability.Spec{
		"mode.needs_broker": {ID: "t.store", Place: capability.InStore},
		"input.invalid":     {ID: "t.keyed", Idempotency: capability.RequiredKey},
	}
	specs := []capability.Spec{{ID: "t.merge", Effect: capability.PrivilegedMutation}}
	for _, class := range []capability.CredentialClass{capability.SharedCredential, capability.ServiceCredential, capability.OperatorCredential, capability.AdminCredential} {
		specs = append(specs, capability.Spec{ID: "t." + string(class), Credential: class})
	}
	for _, spec := range specs {
		c := plain(spec)
		r := newRig(t, nil, c)
		res := r.call(c, "", "")
		r.True(res.Status == envelope.Denied && res.Has("mode.broker_only") && len(r.applied) == 0)
	}
	for code, spec := range refusals {
		c := plain(spec)
		r := newRig(t, nil, c)
		r.True(r.call(c, "", "").Has(code) && len(r.applied) == 0)
	}
	r := newRig(t, nil)
	r.Equal(r.Invoke(r.ctx, envelope.NewRequest("t.missing"), nil).Status, envelope.Denied)
	r.True(r.Invoke(r.ctx, envelope.Request{SchemaVersion: 2, CapabilityID: read.ID}, nil).Has("request.unsupported_schema"))
	r.Equal(r.call(write, "not a key", "a").Status, envelope.Invalid)
}

func TestNothingIsSentWithoutALedger(t *testing.T) {
	r := newRig(t, func(c *engine.Config) { c.Ledger = fileledger.Ledger{Dir: "/dev/null/ledger"} })
	r.True(r.call(write, "", "a").Has("ledger.unavailable") && len(r.applied) == 0)
}

// trail takes so many more records, and then fails.
type trail struct {
	records []audit.Record
	room    int
}

func (t *trail) Append(_ context.Context, r audit.Record) (string, error) {
	if t.room == 0 {
		return "", errors.New("disk full")
	}
	t.room, t.records = t.room-1, append(t.records, r)
	return fmt.Sprint("evt", len(t.records)), nil
}

func TestNoEffectAndNoAnswerWithoutARecord(t *testing.T) {
	tr := &trail{}
	r := newRig(t, func(c *engine.Config) { c.Trail = tr })
	for _, c := range []capability.Capability[input, output]{write, read} {
		res := r.call(c, "k", "a")
		r.True(res.Status == envelope.Unavailable && res.Has("audit.unwritable") && !res.Audit.Recorded && len(r.applied) == 0)
	}
	tr.room = 1 // the intent, but not the outcome
	res := r.call(write, "k", "a")
	r.True(res.Status == envelope.Uncertain && res.Data.IDs == nil && len(r.applied) == 1)
	tr.room = 2
	res = r.call(write, "k", "a")
	r.True(res.Status == envelope.Succeeded && len(r.applied) == 1)
	r.Equal(res.Audit, envelope.Recorded("evt3"))
	last := tr.records[2]
	r.True(tr.records[1].Phase == audit.Intent && last.Actor == seat("a") && last.Decision.Revision == 1 && last.InputDigests["body"] == body.Digest())
	text, _ := json.Marshal(tr.records)
	r.True(!strings.Contains(string(text), string(body)))
}
