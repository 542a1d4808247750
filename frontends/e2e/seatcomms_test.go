//go:build e2e

package e2e

import (
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
)

const (
	startInSeat = `mosaic seat start dev-1 --workspace "$PWD/work" -- `
	seatAgent   = "./agent -record record"
	seatTmux    = "tmux -S state/sandboxes/dev-1/session/tmux.sock "
	// watcherRounds is long enough for mosaicd to look at a pane twice.
	watcherRounds = 1200 * time.Millisecond
)

// newAgentStation has the stand-in agent in its workspace, and a local route of the given kind.
func newAgentStation(t *testing.T, route string) *station {
	t.Helper()
	s := newStation(t)
	agent, err := standIn()
	is.New(t).NoErr(err)
	is.New(t).NoErr(exec.CommandContext(t.Context(), "install", agent, s.dir+"/work").Run())
	s.must(`sed -i 's/^{/{"comms": {"local": {"kind": "` + route + `"}}, /' .config/mosaic/topology.json`)
	return s
}

// send sends a message to dev-1, whose result must hold the words, and returns its id.
func (s *station) send(body string, words ...string) string {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.must("echo "+body+" | mosaic comms message send dev-1 --format json --input -", words...), `"data":{"id":"`)
	id, _, _ := strings.Cut(rest, `"`)
	return id
}

// submitted waits for the last of the bodies, and checks that the agent got just these, in order.
func (s *station) submitted(bodies ...string) {
	s.t.Helper()
	s.await("grep -q " + bodies[len(bodies)-1] + " work/record.lines")
	is.New(s.t).Equal(strings.Fields(s.must(`sed 's/.*(verified): \([a-z]*\) .*/\1/' work/record.lines`)), bodies)
}

func TestSeatIsTypedToOnlyAtItsAgent(t *testing.T) {
	for route, held := range map[string]string{"native": `"delivery":"delivered"`, "tmux": `"delivery":"queued"`} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			s := newAgentStation(t, route)
			s.must(startInSeat + `env 'PS1=> ' bash --norc`) // a shell that looks like an agent
			s.await("mosaic seat logs dev-1 | grep -q '^>'")
			s.send("first", held)
			s.inSeat(0, "mosaic comms message ack "+s.send("read", held))
			time.Sleep(watcherRounds)
			is.New(t).Equal(s.must("mosaic seat logs dev-1"), ">")

			s.must(seatTmux + "send-keys '" + seatAgent + "' Enter")
			s.submitted("first")
			s.send("second", `"delivery":"delivered"`)
			s.submitted("first", "second")

			s.stopDaemon()
			s.startDaemon()
			s.must("mosaic seat stop dev-1 --grace 1ms; " + startInSeat + "sh -c 'printf \"> \"'")
			s.await("mosaic seat list | grep -q exited")
			s.send("third", held)
			time.Sleep(watcherRounds)
			s.must("mosaic seat list", "exited") // a paste would have crashed its server

			s.must(startInSeat + seatAgent)
			s.submitted("first", "second", "third")
		})
	}
}

func TestSeatIsToldOfMailOnceItIsStartedAndEnabled(t *testing.T) {
	t.Parallel()
	s := newAgentStation(t, "native")
	s.send("early")
	s.must(startInSeat + seatAgent + " -look claude")
	s.submitted("early")

	s.must("mosaic identity seat disable dev-1")
	s.send("held", `"delivery":"queued"`)
	time.Sleep(watcherRounds)
	s.submitted("early")
	s.must("mosaic identity seat enable dev-1")
	s.submitted("early", "held")
}

func TestSeatThatLosesEnterLeavesAMessageUnconfirmed(t *testing.T) {
	t.Parallel()
	s := newAgentStation(t, "tmux")
	s.must(startInSeat + seatAgent + " -lose-enter")
	s.await("mosaic seat logs dev-1 | grep -q '^>'")
	for range 2 {
		s.exits(5, []string{"unconfirmed"}, "echo draft | mosaic comms message send dev-1 --idempotency-key k --input -")
	}
	is.New(t).Equal(s.must("grep -c draft work/record.bytes"), "1")
}
