package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
)

// bench is one run. Any failure ends it: a job that went wrong has no time worth reporting.
type bench struct {
	launch.Session
	ctx   context.Context
	gitea *giteatest.Server
}

// realGitea returns the run's Gitea, which it starts when first asked.
func (b *bench) realGitea() *giteatest.Server {
	if b.gitea == nil {
		var err error
		b.gitea, err = giteatest.Start(b.ctx, b.TempDir(), giteatest.DefaultPageCap)
		b.Must(err)
		b.Cleanup(b.gitea.Stop)
	}
	return b.gitea
}

// shell runs programs in a home of its own.
type shell struct {
	*bench
	home  string
	env   []string
	stdin string
}

func (b *bench) newShell() shell {
	home := b.TempDir()
	return shell{bench: b, home: home, env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}}
}

// signedIn returns a shell in which mosaic, tea and bare use a forge with a token.
func (b *bench) signedIn(url, token string) shell {
	s := b.newShell()
	s.env = append(s.env, "BARE_API="+url+"/api/v1", "BARE_TOKEN="+token, "GITEA_SERVER_TOKEN="+token)
	s.piping(token).run("mosaic", "init", "--url", url)
	s.run("tea", "login", "add", "--name", "home", "--url", url)
	return s
}

func (s shell) piping(text string) shell { s.stdin = text; return s }

// run returns what a program printed. It must succeed.
func (s shell) run(program string, args ...string) []byte {
	cmd := exec.CommandContext(s.ctx, program, args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stderr = s.home, s.env, &stderr
	if s.stdin != "" {
		cmd.Stdin = strings.NewReader(s.stdin)
	}
	out, err := cmd.Output()
	if err != nil {
		s.Fatalf("%s %v: %v\n%s%s", program, args, err, out, &stderr)
	}
	return out
}

// job returns a function that runs a command line, whose words hold no spaces.
func (s shell) job(format string, args ...any) func() {
	words := strings.Fields(fmt.Sprintf(format, args...))
	return func() { s.run(words[0], words[1:]...) }
}

// medians runs the jobs in turn, so that drift hits all alike, and returns each one's
// median time. A first round warms them up.
func medians(rounds int, jobs ...func()) []time.Duration { return rested(0, rounds, jobs...) }

// rested is medians with a pause before each run, for a server that goes on working after it
// has answered. The order is shuffled, so that no job always inherits the same one's tail.
func rested(pause time.Duration, rounds int, jobs ...func()) []time.Duration {
	samples, random := make([][]time.Duration, len(jobs)), rand.New(rand.NewPCG(1, 2))
	for round := range rounds + 1 {
		for _, i := range random.Perm(len(jobs)) {
			time.Sleep(pause)
			start := time.Now()
			if jobs[i](); round > 0 {
				samples[i] = append(samples[i], time.Since(start))
			}
		}
	}
	result := make([]time.Duration, len(jobs))
	for i := range jobs {
		result[i] = median(samples[i])
	}
	return result
}

func median[T time.Duration | float64](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
