package forgetest_test

import (
	"sync"
	"testing"

	"github.com/mosaicstack/mosaic/adapter/woodpecker/woodpeckertest"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/frontends/internal/forgetest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestScenariosOnTheSimulator(t *testing.T) {
	t.Parallel()
	forgetest.Scenarios(t)
}

func woodpeckerWrites() []forgetest.Write {
	with := func(status string, c mosaictest.Case) forgetest.Write {
		return forgetest.Write{Case: c, Proxy: func(h *mosaictest.Harness) *fault.Proxy {
			mock := h.UseWoodpecker()
			mock.Add(woodpeckertest.Seed{Status: status, Event: ci.Manual}) // an older twin, which no read-back may claim
			return mock.Proxy
		}}
	}
	first := func(h *mosaictest.Harness) ci.RunInput { return ci.RunInput{Repo: h.Repo, Number: 1} }
	isSecond := func(_ *mosaictest.Harness, run ci.Run) bool { return run.Number == 2 }
	return []forgetest.Write{
		with("success", mosaictest.NewCase(ci.RunStart, func(h *mosaictest.Harness) ci.StartInput { return ci.StartInput{Repo: h.Repo, Branch: "main"} }, isSecond)),
		with("failure", mosaictest.NewCase(ci.RunRestart, first, isSecond)),
		with("running", mosaictest.NewCase(ci.RunCancel, first, func(_ *mosaictest.Harness, run ci.Run) bool { return run.State == ci.Canceled })),
		with("success", mosaictest.NewCase(ci.RunDeploy, func(h *mosaictest.Harness) ci.DeployInput {
			return ci.DeployInput{RunInput: first(h), Environment: "staging"}
		}, isSecond, mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{ci.RunDeploy.ID}}))),
	}
}

// Every fault strikes every write of every mutation, before and after it arrives. The
// mutations run at once, beyond -parallel, since they mostly wait for a second look.
func TestEveryWriteSurvivesEveryFault(t *testing.T) {
	t.Parallel()
	var wg sync.WaitGroup
	room := make(chan struct{}, 8)
	for _, write := range append(forgetest.ForgeWrites(), woodpeckerWrites()...) {
		wg.Go(func() {
			room <- struct{}{}
			defer func() { <-room }()
			t.Run(write.ID, func(t *testing.T) {
				writes := write.Lost(t)
				for n := range writes {
					write.Blocked(t, n, fault.All())
					write.Landed(t, n, writes, fault.All())
				}
			})
		})
	}
	wg.Wait()
}
