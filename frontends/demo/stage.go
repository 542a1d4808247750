package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

// stage holds the demo's folders and processes.
type stage struct {
	launch.Session
	ctx    context.Context
	daemon *launch.Daemon
	// url is the gateway's.
	url string
}

func newStage(ctx context.Context) *stage { return &stage{ctx: ctx} }

func (*stage) say(text string) { fmt.Printf("\n# %s\n", text) }

func (s *stage) startForge() *giteatest.Server {
	server, err := giteatest.Start(s.ctx, s.TempDir(), giteatest.DefaultPageCap)
	if err == nil {
		s.say("The forge is a real, throwaway Gitea at " + server.URL + ".")
	} else {
		server = giteatest.Simulate(giteatest.DefaultPageCap)
		s.say("No Gitea could be started, so the forge is the test harness's simulated one.")
	}
	s.Cleanup(server.Stop)
	return server
}

// startBroker starts mosaicd, and returns its operator.
func (s *stage) startBroker(forgeURL string) actor {
	var err error
	s.daemon, err = launch.New(s.TempDir(), forgeURL)
	s.Must(err)
	address, err := loopback.Reserve(s.ctx)
	s.Must(err)
	s.url = "http://" + address
	s.Must(s.daemon.Start(s.ctx, "--listen", address))
	s.Cleanup(func() { _ = s.daemon.Stop() })
	return actor{stage: s, name: "operator", environ: s.daemon.Operator.Environ}
}

func (s *stage) seat(operator actor, name, lane string) actor {
	operator.run(0, "identity seat create "+name+" --lane "+lane)
	host, err := s.daemon.SeatHost(name)
	s.Must(err)
	return actor{stage: s, name: name, environ: host.Environ}
}

// actor is someone at a shell.
type actor struct {
	*stage
	name    string
	environ []string
	stdin   string
}

func (a actor) piping(text string) actor { a.stdin = text; return a }

func (a actor) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(a.ctx, "mosaic", strings.Fields(line)...)
	cmd.Env, cmd.Stdin, cmd.Stderr = append(slices.Clip(a.environ), "NO_COLOR="+os.Getenv("NO_COLOR")), strings.NewReader(a.stdin), os.Stdout
	return cmd
}

func (a actor) quietly(line string) string {
	out, err := a.command(line).Output()
	a.Must(err)
	return string(out)
}

// run shows a command and its output. It must end with the given exit code.
func (a actor) run(want int, line string) {
	fmt.Printf("\n%s$ mosaic %s\n", a.name, line)
	cmd := a.command(line)
	cmd.Stdout = os.Stdout
	err := cmd.Run()
	if code := cmd.ProcessState.ExitCode(); code != want {
		a.Fatalf("the exit code should be %d: %v", want, err)
	}
	if want != 0 {
		fmt.Printf("(exit %d)\n", want)
	}
}
