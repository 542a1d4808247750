package main

import (
	"fmt"
	"os"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/frontends/internal/sample"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// offerDashboard ends the demo. With KEEP set, it first lets someone look around.
func (s *stage) offerDashboard(repo *giteatest.Repo, network *fault.Proxy) {
	filled := sample.Site{Stage: s, State: s.daemon.State, URL: s.url, Forge: repo, Network: network}.Fill(s.ctx)
	s.say("For the dashboard, four more seats have played through a mission, a pull request and a merge that waits for you.")
	if os.Getenv("KEEP") == "" {
		fmt.Print("\nTo open the dashboard on the demo's data, run this. It prints the address and a password:\n\n    make demo KEEP=1\n\n")
		return
	}
	fmt.Printf("\nOpen the dashboard, and sign in:\n\n    %s\n    Email     %s\n    Password  %s\n\nPress Ctrl-C to end the demo, and delete its data.\n", s.url, sample.Email, filled.Password.Reveal())
	filled.KeepBusy(s.ctx)
}
