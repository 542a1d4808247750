package forgetest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/frontends/internal/cases"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Write is a good call of a mutation, for which faults are to be injected.
type Write struct {
	mosaictest.Case
	// Proxy, if set, runs before Prepare, and returns the proxy that the writes pass instead of the forge's.
	Proxy func(*mosaictest.Harness) *fault.Proxy
}

// ForgeWrites returns every mutation that writes to the forge.
func ForgeWrites() (writes []Write) {
	elsewhere := []string{git.RepoDeclare.ID, ci.RunRestart.ID, ci.RunCancel.ID, ci.RunDeploy.ID}
	for _, c := range cases.Forge() {
		if c.Mutates() && !slices.Contains(elsewhere, c.ID) {
			writes = append(writes, Write{Case: c})
		}
	}
	return writes
}

// attempt is a prepared call on a harness of its own.
type attempt struct {
	world
	Write
	proxy *fault.Proxy
	req   envelope.Request
	input envelope.Input
}

func (wr Write) prepare(t *testing.T, options []mosaictest.Option) attempt {
	h := mosaictest.New(t, slices.Concat(wr.Options, options)...)
	a := attempt{world: world{h, is.New(t), t, t.Context()}, Write: wr, proxy: h.Forge.Proxy}
	if wr.Proxy != nil {
		a.proxy = wr.Proxy(h)
	}
	a.req, a.input = wr.Prepare(h)
	return a
}

func (a attempt) call(ctx context.Context, key string) envelope.Raw {
	a.req.IdempotencyKey = key
	return a.Harness.As(a.Lane).Invoke(ctx, a.req, a.input)
}

// struck makes the call with a fault at its nth write. A caller gives up on one that hangs.
func (a attempt) struck(f fault.Fault, n int, key string) envelope.Raw {
	ctx, giveUp := context.WithCancel(a.ctx)
	defer giveUp()
	if reply := f.Reply; strings.HasPrefix(f.Name, fault.Hang.Name) {
		f.Reply = func(w http.ResponseWriter, r *http.Request, upstream []byte) { giveUp(); reply(w, r, upstream) }
	}
	a.proxy.Inject(f, 1, nthWrite(n))
	defer a.proxy.Heal()
	return a.call(ctx, key)
}

func (a attempt) succeeded(res envelope.Raw) {
	a.t.Helper()
	if res.Status != envelope.Succeeded || !a.Expected(a.Harness, res.Data) {
		a.t.Fatalf("%s with %v and %s", res.Status, res.Diagnostics, res.Data)
	}
}

// faults leaves a hang out behind a broker, which would wait for minutes, as it should.
func (wr Write) faults(all []fault.Fault) []fault.Fault {
	return slices.DeleteFunc(slices.Clone(all), func(f fault.Fault) bool { return f.Name == fault.Hang.Name && wr.Place == capability.BrokerOnly })
}

func (a attempt) rehearse() envelope.Raw {
	given := a.req.Arguments
	a.req.Arguments = envelope.Scalars{capability.DryRun: true}
	maps.Copy(a.req.Arguments, given)
	return a.call(a.ctx, "")
}

// missesItsTarget names a repository or a record that does not exist. The call and its dry run must both say so.
func (a attempt) missesItsTarget() {
	good := a.req.Target
	for field, absent := range (envelope.Scalars{"repo": "acme/absent", "number": 9999, "id": 999999, "ref": "absent"}) {
		if good[field] == nil {
			continue
		}
		a.req.Target = maps.Clone(good)
		a.req.Target[field] = absent
		for _, res := range []envelope.Raw{a.rehearse(), a.call(a.ctx, "")} {
			if res.Status != envelope.Failed || !res.Has(git.CodeNotFound) {
				a.t.Fatalf("with another %s: %s with %v", field, res.Status, res.Diagnostics)
			}
		}
	}
}

// Lost checks that a dry run looks its target up and writes nothing, and that a write whose
// reply and read-back are both lost is found by a reconcile and finished by its key. It
// returns how many writes the call makes.
func (wr Write) Lost(t *testing.T, options ...mosaictest.Option) (writes int) {
	a := wr.prepare(t, options)
	a.missesItsTarget()
	a.True(a.rehearse().Has("operation.dry_run") && a.proxy.Writes() == 0)

	a.proxy.LoseNextWrite(fault.Drop.After())
	a.Equal(a.call(a.ctx, "k").Status, envelope.Uncertain)
	a.proxy.Heal()
	reconciled, _ := operation.Reconcile.Call(a.ctx, a.Harness.As(a.Lane), operation.KeyInput{Key: "k"})
	a.Equal(a.proxy.Writes(), 1) // a reconcile only reads
	a.succeeded(a.call(a.ctx, "k"))
	a.Equal(reconciled.Status == envelope.Succeeded, a.proxy.Writes() == 1) // it settles a single step, and leaves the rest to the key
	return a.proxy.Writes()
}

// Blocked checks that a call whose nth write never arrives does not succeed, and that its key sends nothing more.
func (wr Write) Blocked(t *testing.T, n int, faults []fault.Fault, options ...mosaictest.Option) {
	a := wr.prepare(t, options)
	for i, f := range wr.faults(faults) {
		if i > 0 && n > 0 { // the earlier steps have changed the forge
			a = wr.prepare(t, options)
		}
		key, before := fmt.Sprint("k", i), a.proxy.Writes()
		for _, res := range []envelope.Raw{a.struck(f, n, key), a.call(a.ctx, key)} {
			if res.Status != envelope.Uncertain && (res.Status != envelope.Failed || f.Name != fault.TooManyRequests.Name) {
				t.Fatalf("%s: %s with %v", f.Name, res.Status, res.Diagnostics)
			}
		}
		a.Equal(a.proxy.Writes()-before, n+1)
	}
}

// Landed checks that a call whose nth write arrives, but is not answered, succeeds with no write made twice.
func (wr Write) Landed(t *testing.T, n, writes int, faults []fault.Fault, options ...mosaictest.Option) {
	for _, f := range wr.faults(faults) {
		t.Run(f.Name, func(t *testing.T) {
			a := wr.prepare(t, options)
			if res := a.struck(f.After(), n, "k"); f.Name != fault.Hang.Name || n == writes-1 {
				a.succeeded(res)
			}
			a.succeeded(a.call(a.ctx, "k"))
			a.Equal(a.proxy.Writes(), writes)
		})
	}
}
