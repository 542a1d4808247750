//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func fleetSeat(t *testing.T, h *mosaictest.Harness, seat, site, url string) speaker {
	t.Helper()
	h.Route(site, map[string]registry.CommsRoute{registry.RemoteRoute: {Kind: registry.FleetComms, URL: url}})
	s := speakerAt(t, h, seat)
	s.unread()
	return s
}

// killed runs a command twice: the first is killed at a random moment of its usual life.
func killed(r *rand.Rand, life time.Duration, start func() *process) envelope.Raw {
	doomed := start()
	time.Sleep(time.Duration(r.Int64N(int64(life))))
	_, _ = doomed.Process.Kill(), doomed.Wait()
	return start().result()
}

func TestFleetCommsSurvivesAKillAtAnyPoint(t *testing.T) {
	t.Parallel()
	is, r, remote := is.New(t), rand.New(rand.NewPCG(5, 5)), filepath.Join(t.TempDir(), "comms.git")
	mosaictest.New(t).Git("init", "--quiet", "--bare", remote)
	vision, orch := fleetSeat(t, mosaictest.New(t), "vision", "usc", remote), fleetSeat(t, mosaictest.New(t), "orch", "homelab", remote)
	began := time.Now()
	sent := []string{delivery(t, orch.send("vision@usc", "first"), comms.Delivered)}
	life := time.Since(began)
	for i := range 40 {
		res := killed(r, life, func() *process {
			return orch.sending("vision@usc", "again", "--idempotency-key", fmt.Sprint("key-", i))
		})
		sent = append(sent, dataOf[comms.Receipt](t, res).ID)
		if i%2 == 0 {
			expect(t, killed(r, 2*life, func() *process { return vision.start("comms", "message", "ack", sent[0], "--format", "json") }), envelope.Succeeded)
			is.Equal(orch.status(sent[0]), comms.Acknowledged)
			sent = sent[1:]
		}
	}
	orch.unread()
	var got []string
	for _, m := range vision.unread() {
		got = append(got, m.ID)
	}
	is.Equal(got, sent)
	orch.Git("--git-dir", remote, "fsck", "--no-dangling")
}

func TestFleetCommsThroughGitea(t *testing.T) {
	t.Parallel()
	is, forge := is.New(t), newShell(t)
	url := forge.Forge.URL + "/" + forge.Repo.FullName + ".git"
	signedIn := func() *mosaictest.Harness {
		h := mosaictest.New(t)
		h.Git("config", "--global", "http.extraHeader", "Authorization: token "+forge.Token.Reveal())
		return h
	}
	vision, orch := fleetSeat(t, signedIn(), "vision", "usc", url), fleetSeat(t, signedIn(), "orch", "homelab", url)
	waiter := vision.start("comms", "message", "wait", "--format", "json")

	spy := spyOn(t, "git", `case "$*" in *canary*) exit 1;; esac`)
	id := delivery(t, speaker{orch.with("PATH="+spy+":"+os.Getenv("PATH"), "GIT_DIR="+spy)}.send("vision@usc", "No canary in argv"), comms.Delivered)
	is.Equal(dataOf[comms.Message](t, waiter.result()).ID, id)

	orch.Git("config", "--global", "--unset", "http.extraHeader") // git must not ask for a password
	delivery(t, orch.send("vision@usc", "Later"), comms.Queued, "fleet.queued")

	forge.Forge.FailReads(fault.Hang)
	delivery(t, orch.send("vision@usc", "Into silence"), comms.Queued, "fleet.queued")
	calls := forge.Forge.Calls()
	expect(t, orch.message("status", id), envelope.Succeeded, "fleet.queued", "comms.stale")
	is.Equal(forge.Forge.Calls(), calls) // the next call does not wait for it again
}
