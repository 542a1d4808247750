package propose_test

import (
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/examples/propose"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestEachOutcomeThroughABroker(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	sha := h.Forge.Commit("bump", "VERSION", "2")
	run := func(as capability.Invoker) propose.Outcome {
		outcome, _ := propose.Propose(t.Context(), as, "job-1", git.PullCreateInput{Repo: h.Repo, Head: "bump", Title: "Bump"}, time.Millisecond)
		return outcome
	}
	is.Equal(run(h.As(policy.Reader)), propose.Stuck)

	h.Forge.LoseNextWrite(fault.Drop.After())
	is.Equal(run(h), propose.Later)
	h.Forge.Heal()

	for state, want := range map[string]propose.Outcome{"pending": propose.Later, "failure": propose.Red, "success": propose.Green} {
		h.Forge.SetStatus(sha, "test", state)
		is.Equal(run(h), want)
	}
	is.Equal(h.Forge.Writes(), 1)
}
