// Command demo takes the built binaries through a short session on a throwaway forge.
// Run it with `make demo`. It fails if any step ends otherwise than it says.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	s := newStage(ctx)
	defer s.Close()

	server := s.startForge()
	repo := server.NewRepo(s)
	repo.AddIssue(gittest.Issue{Title: "Crash when the config is empty", Body: "Start it with an empty file, and it panics.", Labels: []int64{repo.AddLabel("bug")}, Author: giteatest.Bob})
	repo.AddIssue(gittest.Issue{Title: "Document the exit codes"})
	network := fault.NewProxy(server.URL)
	s.Cleanup(network.Close)

	operator := s.startBroker(network.URL)
	s.say("An operator gives mosaicd the token and a policy, and makes two seats. No seat ever holds the token.")
	operator.piping(server.Tokens[giteatest.Alice].Reveal()).run(0, "secret provider set gitea-home --url "+network.URL+" --input -")
	operator.piping(operator.quietly("policy show --packaged")).run(0, "policy apply --input -")
	dev, reader := s.seat(operator, "dev", "implementer"), s.seat(operator, "intern", "reader")

	const comment = "git issue comment 1 --repo acme/widgets --input -"
	s.say("An agent reads and comments.")
	dev.run(0, "git issue list --repo acme/widgets")
	dev.run(0, "git issue view 1 --repo acme/widgets")
	dev.piping("I can reproduce this.").run(0, comment+" --format json")

	s.say("A seat in the reader lane may not comment, and the forge never hears of it.")
	reader.piping("Me too.").run(3, comment)

	s.say("Now the network loses the reply to a comment that the forge has stored, and stays down.")
	network.LoseNextWrite(fault.Drop.After())
	dev.piping("Fixed on my branch.").run(5, comment)
	s.say("The network is back, and the agent simply runs the command again.")
	network.Heal()
	dev.piping("Fixed on my branch.").run(0, comment)
	dev.run(0, "git issue view 1 --repo acme/widgets --comments")
	if comments := repo.Comments(1); len(comments) != 2 {
		s.Fatalf("the forge holds %q", comments)
	}

	s.say("Each comment was stored once. The trail holds every call, and can prove that it is whole.")
	operator.run(0, "audit event list --capability git.issue.comment")
	operator.run(0, "audit trail verify")

	s.offerDashboard(repo, network)
}
