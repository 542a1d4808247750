// Package forgetest holds the behaviour of the git and ci capabilities as a caller sees
// it. The quick tests run it on the simulator, and the end-to-end tests on real Gitea.
package forgetest

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// world is a harness with its test.
type world struct {
	*mosaictest.Harness
	*is.I
	t   *testing.T
	ctx context.Context
}

type scenarios map[string]func(world)

// Scenarios runs every scenario, each in a new repository.
func Scenarios(t *testing.T, options ...mosaictest.Option) {
	run := func(all scenarios, options ...mosaictest.Option) {
		for name, scenario := range all {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(world{mosaictest.New(t, options...), is.New(t), t, t.Context()})
			})
		}
	}
	for _, all := range []scenarios{issueScenarios, pullScenarios, ciScenarios, missingScenarios} {
		run(all, options...)
	}
	run(mergeScenarios, append(slices.Clip(options), mosaictest.Brokered(), mosaictest.WithGrants(policy.Rule{
		Lanes: []string{waived}, Capabilities: []string{git.PullMergeUnchecked.ID},
	}))...)
}

// must makes a call in the orchestrator's lane, and returns its data.
func must[In, Out any](w world, c capability.Capability[In, Out], in In, options ...capability.CallOption) Out {
	w.t.Helper()
	return ends(w, c, in, envelope.Succeeded, "", options...).Data
}

// ends makes a call in the orchestrator's lane, which must have the verdict and, if
// one is given, a diagnostic with the code.
func ends[In, Out any](w world, c capability.Capability[In, Out], in In, status envelope.Status, code string, options ...capability.CallOption) envelope.Result[Out] {
	w.t.Helper()
	res, _ := c.Call(w.ctx, w.As(policy.Orchestrator), in, options...)
	if res.Status != status || code != "" && !res.Has(code) {
		w.t.Fatalf("%s: want %s %s, got %s with %v", c.ID, status, code, res.Status, res.Diagnostics)
	}
	return res
}

// refused is ends for a call that must write nothing, and whose dry run must end the same way.
func refused[In, Out any](w world, c capability.Capability[In, Out], in In, status envelope.Status, code string) envelope.Result[Out] {
	w.t.Helper()
	before := w.Forge.Writes()
	ends(w, c, in, status, code, capability.WithDryRun())
	res := ends(w, c, in, status, code)
	w.Equal(w.Forge.Writes(), before) // nothing was sent
	return res
}

func (w world) signIn(account string) { w.UseToken(w.Forge.Server.Tokens[account]) }

// propose opens a pull request that writes one file.
func (w world) propose(branch, file, content string) (number int, sha string) {
	sha = w.Forge.Commit(branch, file, content)
	return w.Forge.OpenPull(branch, "main"), sha
}

// meanwhile returns the world with a context that acts at a call's first report of progress.
func (w world) meanwhile(act func()) world {
	once := sync.OnceFunc(act)
	w.ctx = capability.WithProgress(w.ctx, func(envelope.Progress) error { once(); return nil })
	return w
}

// nthWrite matches one write, counted from 0.
func nthWrite(n int) func(*http.Request) bool {
	return func(r *http.Request) bool {
		if fault.IsWrite(r) {
			n--
		}
		return fault.IsWrite(r) && n == -1
	}
}

func says[T any](res envelope.Result[T], text string) bool {
	return slices.ContainsFunc(res.Diagnostics, func(d envelope.Diagnostic) bool { return strings.Contains(d.Message, text) })
}
