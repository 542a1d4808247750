//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

var stopGitea = func() {}

// startGitea starts the one Gitea that the tests share, each in its own repository.
var startGitea = sync.OnceValues(func() (*giteatest.Server, error) {
	dir, err := os.MkdirTemp("", "mosaic-gitea-")
	if err != nil {
		return nil, err
	}
	server, err := giteatest.Start(context.Background(), dir, giteatest.DefaultPageCap)
	stopGitea = func() {
		if server != nil {
			server.Stop()
		}
		_ = os.RemoveAll(dir)
	}
	return server, err
})

func TestMain(m *testing.M) {
	defer func() { stopGitea() }()
	m.Run()
}

func realGitea(t *testing.T) *giteatest.Server {
	t.Helper()
	server, err := startGitea()
	if err != nil {
		t.Fatalf("cannot start Gitea; run these tests with `make e2e`: %v", err)
	}
	return server
}

// shell runs the mosaic binary in a harness's home and working directory.
type shell struct {
	*mosaictest.Harness
	t     *testing.T
	env   []string
	stdin string
	// launcher, if set, is the command that runs mosaic.
	launcher []string
}

// newShell returns a shell whose forge is a new repository on the real Gitea.
func newShell(t *testing.T, options ...mosaictest.Option) shell {
	t.Helper()
	return shell{Harness: mosaictest.New(t, append(options, mosaictest.OnServer(realGitea(t)))...), t: t}
}

// with returns the shell with more variables, each NAME=value.
func (s shell) with(env ...string) shell { s.env = slices.Concat(s.env, env); return s }

// piping returns the shell with text on standard input.
func (s shell) piping(text string) shell { s.stdin = text; return s }

// process is a started mosaic.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (s shell) start(args ...string) *process {
	s.t.Helper()
	args = slices.Concat(s.launcher, []string{"mosaic"}, args)
	p := &process{Cmd: exec.CommandContext(s.t.Context(), args[0], args[1:]...), t: s.t}
	p.Dir, p.Env = s.Dir, slices.Concat(s.Host.Environ, s.env)
	p.Stdin, p.Stdout, p.Stderr = strings.NewReader(s.stdin), &p.stdout, &p.stderr
	if err := p.Start(); err != nil {
		s.t.Fatal(err)
	}
	return p
}

// result waits for a process that ran with --format json. It checks that standard
// output is one envelope, and that the exit code is its verdict's.
func (p *process) result() (res envelope.Raw) {
	p.t.Helper()
	_ = p.Wait()
	if err := json.Unmarshal(p.stdout.Bytes(), &res); err != nil {
		p.t.Fatalf("%v printed no envelope: %v\n%s%s", p.Args, err, &p.stdout, &p.stderr)
	}
	if code := p.ProcessState.ExitCode(); code != res.Status.ExitCode() {
		p.t.Fatalf("%v is %s, but exited with %d", p.Args, res.Status, code)
	}
	return res
}

// call runs a command with --format json.
func (s shell) call(args ...string) envelope.Raw {
	s.t.Helper()
	return s.start(append(slices.Clip(args), "--format", "json")...).result()
}

// onRepo is call with the harness's repository as the target.
func (s shell) onRepo(args ...string) envelope.Raw {
	s.t.Helper()
	return s.call(append(slices.Clip(args), "--repo", s.Repo.FullName)...)
}

// text runs a command, and returns what it printed and its exit code.
func (s shell) text(args ...string) (stdout, stderr string, code int) {
	s.t.Helper()
	p := s.start(args...)
	_ = p.Wait()
	return p.stdout.String(), p.stderr.String(), p.ProcessState.ExitCode()
}

// dataOf returns the data of a result, which must have succeeded.
func dataOf[T any](t *testing.T, res envelope.Raw) (data T) {
	t.Helper()
	if err := res.Err(); err != nil {
		t.Fatalf("%s: %v", res.CapabilityID, res.Diagnostics)
	}
	if err := json.Unmarshal(res.Data, &data); err != nil {
		t.Fatal(err)
	}
	return data
}

// expect fails the test unless res has the given verdict and diagnostic codes.
func expect(t *testing.T, res envelope.Raw, status envelope.Status, codes ...string) {
	t.Helper()
	if res.Status != status || slices.ContainsFunc(codes, func(code string) bool { return !res.Has(code) }) {
		t.Fatalf("%s: want %s with %v, got %s with %v", res.CapabilityID, status, codes, res.Status, res.Diagnostics)
	}
}
