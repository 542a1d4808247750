//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"
	"golang.org/x/sys/unix"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

// The memory that the binaries are held to.
const (
	mosaicMemory  = 512 << 20
	mosaicdMemory = 1 << 30
)

// statedLimit is a row of docs/limits.md.
type statedLimit struct {
	what string
	// value is in bytes, nanoseconds or things.
	value int
	// past is the word in code font that starts the last column.
	past string
}

func statedLimits(t *testing.T) (limits []statedLimit) {
	page, err := os.ReadFile("../../docs/limits.md")
	is.New(t).NoErr(err)
	units := map[string]int{
		"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30,
		"s": int(time.Second), "min": int(time.Minute), "h": int(time.Hour), "days": int(24 * time.Hour),
	}
	for line := range strings.Lines(string(page)) {
		cells := strings.Split(line, "|")
		if len(cells) != 5 || cells[1] == " What " || cells[1] == "---" {
			continue
		}
		figure, unit, _ := strings.Cut(strings.TrimSpace(cells[2]), " ")
		n, err := strconv.Atoi(strings.ReplaceAll(figure, ",", ""))
		if err != nil || units[unit] == 0 {
			t.Fatalf("no figure in %q", line)
		}
		past, _, _ := strings.Cut(strings.TrimPrefix(cells[3], " `"), "`")
		limits = append(limits, statedLimit{strings.TrimSpace(cells[1]), n * units[unit], past})
	}
	return limits
}

// rig is where one limit is tried: a home in local mode, and a daemon if it is asked for.
type rig struct {
	shell
	daemon *deployment
	token  string
	// made counts what earlier tries have stored.
	made int
}

func capped(s shell, bytes int) shell {
	s.launcher = []string{"prlimit", fmt.Sprint("--data=", bytes)}
	return s
}

func newRig(t *testing.T) *rig {
	return &rig{shell: capped(shell{Harness: mosaictest.New(t), t: t}, mosaicMemory)}
}

func (r *rig) brokered() *deployment {
	if r.daemon == nil {
		r.daemon = new(deployBefore(r.shell, nil, "--listen", "127.0.0.1:0"))
		is.New(r.t).NoErr(unix.Prlimit(r.daemon.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: mosaicdMemory, Max: mosaicdMemory}, nil))
	}
	return r.daemon
}

func (r *rig) admin() string {
	if r.token == "" {
		r.token = r.brokered().makeAdmin()
	}
	return r.token
}

// probe tries something of size n. It returns "" if that was taken whole, and else what was said.
type probe struct {
	try func(r *rig, n int) string
	// slack is how far from the limit both tries stay, where more than the probe's own bytes count.
	slack int
}

// objection is a probe's answer for a result.
func objection(res envelope.Raw) string {
	if res.Status == envelope.Succeeded {
		return ""
	}
	return fmt.Sprint(res.Status, res.Diagnostics)
}

func TestLimits(t *testing.T) {
	t.Parallel()
	probes, constants := callProbes(), limitConstants()
	for _, more := range []map[string]probe{listProbes(), httpProbes(), taskProbes(), harnessProbes()} {
		maps.Copy(probes, more)
	}
	for _, limit := range statedLimits(t) {
		p, constant := probes[limit.what], constants[limit.what]
		delete(probes, limit.what)
		delete(constants, limit.what)
		t.Run(limit.what, func(t *testing.T) {
			t.Parallel()
			switch {
			case p.try != nil:
				p.straddle(t, limit)
			case constant != "":
				is.New(t).Equal(valueOf(t, constant), limit.value)
			default:
				t.Error("the page states it, and nothing checks it")
			}
		})
	}
	if len(probes)+len(constants) > 0 {
		t.Errorf("the page does not state these: %v %v", probes, constants)
	}
}

func (p probe) straddle(t *testing.T, limit statedLimit) {
	r := newRig(t)
	if said := p.try(r, limit.value-p.slack); said != "" {
		t.Errorf("at the limit: %.600s", said)
	}
	if said := p.try(r, limit.value+p.slack+1); said == "" || !strings.Contains(said, limit.past) {
		t.Errorf("past the limit, want %s: %.600q", limit.past, said)
	}
	if r.daemon != nil {
		expect(t, r.daemon.operator.call("identity", "whoami"), envelope.Succeeded) // it has lived through both
	}
}

func TestLimitsOnMemoryBite(t *testing.T) {
	t.Parallel()
	r, document := newRig(t), padded(`{"id": "a", "title": "A", "description": "%s"}`, 8<<20)
	_, stderr, code := capped(r.shell, 48<<20).piping(document).text("task", "validate", "--input", "-")
	is.New(t).True(code != 0 && strings.Contains(stderr, "memory"))
}

// Input with no end is refused as soon as it is past the limit.
func TestLimitsStopEndlessInput(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.WriteFile("docs/other.md", "")
	is.New(t).NoErr(os.Symlink("/dev/zero", r.Dir+"/docs/PRD.md"))
	for _, command := range []string{
		"git issue comment 1 --repo acme/widgets --input /dev/zero", "task validate --input /dev/zero", "git release create v1 --repo acme/widgets --asset /dev/zero",
		"event list --events /dev/zero", "prd validate", "migrate census merge /dev/zero", "integrity verify . --pins /dev/zero",
	} {
		if res := r.call(strings.Fields(command)...); res.Status == envelope.Succeeded {
			t.Errorf("%s succeeded", command)
		}
	}
}
