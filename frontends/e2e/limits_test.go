//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/internal/manual"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
)

// statedLimit is a row of docs/limits.md.
type statedLimit struct {
	what string
	// figures are in bytes, nanoseconds or things. A rate has two, or none if it is unlimited.
	figures []int
	// past is the word in code font that starts the last column.
	past string
}

func statedLimits(t *testing.T) (limits []statedLimit) {
	page, err := os.ReadFile("../../docs/limits.md")
	is.New(t).NoErr(err)
	tables, _, _ := strings.Cut(string(page), "## Fields")
	for line := range strings.Lines(tables) {
		if cells := strings.Split(line, "|"); len(cells) > 3 && cells[1] != " What " && cells[1] != "---" {
			past, _, _ := strings.Cut(strings.TrimPrefix(cells[3], " `"), "`")
			limits = append(limits, statedLimit{strings.TrimSpace(cells[1]), figuresIn(t, strings.TrimSpace(cells[2])), past})
		}
	}
	return limits
}

func figuresIn(t *testing.T, cell string) (figures []int) {
	if strings.HasPrefix(cell, "Unlimited") {
		return nil
	}
	units := map[string]int{
		"": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30,
		"s": int(time.Second), "min": int(time.Minute), "h": int(time.Hour), "days": int(24 * time.Hour),
	}
	for part := range strings.SplitSeq(strings.Replace(cell, "a second", "in 1 s", 1), ", and then one in ") {
		figure, unit, _ := strings.Cut(part, " ")
		n, err := strconv.Atoi(strings.ReplaceAll(figure, ",", ""))
		if err != nil || units[unit] == 0 {
			t.Fatalf("no figure in %q", cell)
		}
		figures = append(figures, n*units[unit])
	}
	return figures
}

// rig is where one limit is tried: a home in local mode, and a daemon if it is asked for.
type rig struct {
	shell
	daemon *deployment
	token  string
	// made counts what earlier tries have stored.
	made int
}

func newRig(t *testing.T) *rig {
	return &rig{shell: capped(shell{Harness: mosaictest.New(t), t: t}, mosaicMemory)}
}

// brokered returns the daemon. The first call starts it, with any more of prlimit's flags.
func (r *rig) brokered(limits ...string) *deployment {
	if r.daemon == nil {
		limit := func(d *launch.Daemon) { d.Launcher = slices.Concat(leash(mosaicdMemory), limits) }
		r.daemon = new(deployBefore(r.shell, limit, "--listen", "127.0.0.1:0"))
		r.t.Cleanup(func() { withinMemory(r.t, "mosaicd", r.daemon.peakMemory(r.t), mosaicdMemory) })
	}
	return r.daemon
}

// client is the operator's way to make many calls quickly.
func (r *rig) client() capability.Invoker { return launch.Client(r.t.Context(), r.brokered().Operator) }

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

// cutOf is a probe's answer for a text that was passed on. Just past a limit, a cut costs one character, and leaves no part of one.
func (r *rig) cutOf(sent, got string, truncated bool) string {
	if lost := len(sent) - len(got); !strings.Contains(sent, got) || lost > utf8.UTFMax || truncated != (lost > 0) {
		r.t.Errorf("of %d bytes came %d, from %.9q to %q, with truncated %v", len(sent), len(got), got, got[max(len(got)-9, 0):], truncated)
	}
	if truncated {
		return "truncated"
	}
	return ""
}

func TestLimits(t *testing.T) {
	t.Parallel()
	declared, err := manual.DeclaredTests(os.DirFS("../.."))
	is.New(t).NoErr(err)
	probes, elsewhere := callProbes(), triedElsewhere()
	for _, more := range []map[string]probe{
		listProbes(), httpProbes(), taskProbes(), harnessProbes(), workProbes(), agentProbes(), toolProbes(), dashboardProbes(), textProbes(),
	} {
		maps.Copy(probes, more)
	}
	for _, limit := range statedLimits(t) {
		p, other := probes[limit.what], elsewhere[limit.what]
		delete(probes, limit.what)
		delete(elsewhere, limit.what)
		t.Run(limit.what, func(t *testing.T) {
			t.Parallel()
			switch {
			case strings.HasSuffix(limit.what, "†") && !longSoak() && p.try != nil:
				t.Skip("`make soak` tries it")
			case p.try != nil:
				p.straddle(newRig(t), limit)
			case !declared[other.test]:
				t.Errorf("the page states it, and there is no probe and no test %q", other.test)
			default:
				is.New(t).Equal(other.figures(t), limit.figures)
			}
		})
	}
	if len(probes)+len(elsewhere) > 0 {
		t.Errorf("the page does not state these: %v %v", probes, elsewhere)
	}
}

func (p probe) straddle(r *rig, limit statedLimit) {
	t := r.t
	if said := p.try(r, limit.figures[0]-p.slack); said != "" {
		t.Errorf("at the limit: %.600s", said)
	}
	if said := p.try(r, limit.figures[0]+p.slack+1); said == "" || !strings.Contains(said, limit.past) {
		t.Errorf("past the limit, want %s: %.600q", limit.past, said)
	}
	if r.daemon != nil {
		expect(t, r.daemon.operator.call("identity", "whoami"), envelope.Succeeded) // it has lived through both
	}
}

func TestLimitsLeaveFilesForTheSockets(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.brokered("--nofile=400")
	probe{try: probeVisitors}.straddle(r, statedLimit{figures: []int{300}, past: "waits"})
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
