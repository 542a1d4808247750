package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/tmux/tmuxtest"
)

const messageText = "The build is green; please review."

// messages times each transport as whole processes.
func messages(b *bench) {
	tmuxSend(b)
	fleetSenders(b)
	nativeSend(b)
	unreadLists(b)
}

func (s shell) asSeat(seat string) shell {
	s.env = append(slices.Clip(s.env), "MOSAIC_SEAT="+seat)
	return s
}

func (s shell) withTopology(format string, args ...any) shell {
	path := filepath.Join(s.home, ".config/mosaic/topology.json")
	s.Must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.Must(os.WriteFile(path, fmt.Appendf(nil, `{"schemaVersion": 1, `+format+`}`, args...), 0o600))
	return s
}

// fleetSite returns a new home at a site that reaches others through a shared repository.
func (b *bench) fleetSite(site, remote string) shell {
	return b.newShell().withTopology(`"mode": "local", "site": %q, "comms": {"remote": {"kind": "fleet-comms", "url": %q}}`, site, remote)
}

// deliver sends a message, which must be confirmed as delivered.
func (s shell) deliver(address string) {
	out := s.piping(messageText).run("mosaic", "comms", "message", "send", address, "--input", "-", "--format", "json")
	if !strings.Contains(string(out), `"delivery":"delivered"`) {
		s.Fatalf("the message was not delivered: %s", out)
	}
}

func tmuxSend(b *bench) {
	agent := filepath.Join(b.TempDir(), "agent")
	b.Must(tmuxtest.BuildAgent(b.ctx, agent))
	server := tmuxtest.New(b, agent)
	b.Cleanup(server.Stop)
	server.Session("dev", server.Agent("-look", "claude")...)
	server.Session("other", server.Agent("-look", "claude")...)
	s := b.newShell()
	s.env = append(s.env, server.Environ()...)
	t := medians(15, func() { s.deliver("dev") }, func() {
		s.run("sh", "-c", `tmux -L "$0" send-keys -t other -l "$1"; sleep 0.5; tmux -L "$0" send-keys -t other Enter`, tmuxtest.Socket, messageText)
	})
	report("a confirmed tmux send", ms(t[0]), "send-keys, sleep 0.5 s, Enter", ms(t[1]), atMost(0.25))
}

// byHand is how a message is sent without mosaic. It pulls only when it has lost a race.
const byHand = `f=sites/usc/$(date +%s%N)__to-vision__from-homelab.$0.md; mkdir -p sites/usc; cat >$f; git add $f; git commit -qm message
until git push -q origin HEAD:main 2>/dev/null; do git pull -q --rebase origin main || exit; done`

// fleetSenders has eight senders send at once, both as seats of one machine and each
// from a machine of its own.
func fleetSenders(b *bench) {
	const senders, each = 8, 10
	git, ours, theirs := b.newShell(), b.TempDir(), b.TempDir()
	git.run("git", "init", "-q", "--bare", ours)
	git.run("git", "init", "-q", "--bare", theirs)
	b.fleetSite("usc", ours).asSeat("vision").job("mosaic comms message list")()
	machine := b.fleetSite("homelab", ours)
	var seats, machines, clones []func()
	for i := range senders {
		name := fmt.Sprint("orch-", i)
		seat, alone, clone := machine.asSeat(name), b.fleetSite("homelab", ours).asSeat(name), b.newShell().piping(messageText)
		clone.run("sh", "-c", `git init -q && git remote add origin "$0" && git config user.name a && git config user.email a@example.test`, theirs)
		seats, machines = append(seats, func() { seat.deliver("vision@usc") }), append(machines, func() { alone.deliver("vision@usc") })
		clones = append(clones, func() { clone.run("sh", "-c", byHand, name) })
	}
	together := func(jobs []func()) func() {
		return func() {
			var wg sync.WaitGroup
			for _, job := range jobs {
				wg.Go(func() {
					for range each {
						job()
					}
				})
			}
			wg.Wait()
		}
	}
	t := medians(3, together(seats), together(machines), together(clones))
	const peer = "commit, pull --rebase and push on one branch"
	report("8 fleet-comms senders × 10, one home", ms(t[0]), peer, ms(t[2]), atMost(0.33))
	report("8 fleet-comms senders × 10, a home each", ms(t[1]), peer, ms(t[2]), atMost(0.33))
}
