//go:build e2e

package e2e

import (
	"testing"

	"github.com/mosaicstack/mosaic/frontends/internal/forgetest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func TestActionsContract(t *testing.T) {
	t.Parallel()
	realGitea(t).ActionsContract(t)
}

func TestForgeScenarios(t *testing.T) {
	t.Parallel()
	forgetest.Scenarios(t, mosaictest.OnServer(realGitea(t)))
}

// The quick tests try every fault on the simulator. Each trial here costs a repository,
// so it is what only the real server can show: that a read-back finds each write that
// arrived, and none that did not.
func TestForgeWritesAreNeverRepeated(t *testing.T) {
	t.Parallel()
	server := mosaictest.OnServer(realGitea(t))
	for i, write := range forgetest.ForgeWrites() {
		t.Run(write.ID, func(t *testing.T) {
			t.Parallel()
			faults := []fault.Fault{fault.BadGateway, fault.EmptyObject, fault.HalfBody, fault.HTML, fault.MovedPermanently, fault.Null}
			write.Blocked(t, 0, faults[i%len(faults):][:1], server)
			for n, writes := 1, write.Lost(t, server); n < writes; n++ {
				write.Landed(t, n, writes, faults[n:][:1], server)
			}
		})
	}
}
