//go:build e2e

package e2e

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

var soakTime = flag.Duration("soak", 20*time.Second, "how long TestSoak runs")

// longSoak reports whether there is time for what is too slow for CI.
func longSoak() bool { return *soakTime >= 5*time.Minute }

// smallDisk is a folder with a file system of its own.
type smallDisk struct {
	t   *testing.T
	dir string
}

func mountSmallDisk(t *testing.T, dir, size string) smallDisk {
	needRoot(t)
	is.New(t).NoErr(os.MkdirAll(dir, 0o711))
	output(t, "", nil, "mount", "-t", "tmpfs", "-o", "mode=711,size="+size, "tmpfs", dir)
	t.Cleanup(func() { _ = exec.Command("umount", "--lazy", dir).Run() })
	return smallDisk{t, dir}
}

// fill takes all the room that there is by now.
func (d smallDisk) fill() {
	file, err := os.OpenFile(filepath.Join(d.dir, "filler"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	is.New(d.t).NoErr(err)
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = file.Write(block)
	}
}

func (d smallDisk) clear() { is.New(d.t).NoErr(os.Remove(filepath.Join(d.dir, "filler"))) }

// soak is a daemon on a small disk, before providers that often fail, under a steady load.
type soak struct {
	deployment
	t         *testing.T
	flags     []string
	disk      smallDisk
	seat      capability.Invoker
	labourers []*labourer
	gauges    []*gauge

	kills, fullDisks int
	faults           atomic.Int64
}

func newSoak(t *testing.T, long bool) *soak {
	address, err := loopback.Reserve(t.Context())
	is.New(t).NoErr(err)
	s := &soak{t: t, flags: []string{"--listen", address}, gauges: newGauges()}
	size, pause := "48m", 40*time.Millisecond
	if long {
		size, pause = "256m", 200*time.Millisecond
	}
	s.deployment = deployBefore(shell{Harness: mosaictest.New(t), t: t}, func(d *launch.Daemon) { s.disk = mountSmallDisk(t, string(d.State), size) }, s.flags...)
	for range soakIssues {
		s.dev.Forge.AddIssue(gittest.Issue{Title: "Thread"})
	}
	s.spoilProviders(long)
	expect(t, s.operator.call("brain", "task", "create", "--title", "To be claimed"), envelope.Succeeded)
	host, _ := s.SeatHost("dev")
	s.seat = launch.Client(t.Context(), host)
	token, chores := s.makeAdmin(), s.chores()
	s.labourers = []*labourer{
		{door: "seat", client: s.seat, chores: chores[:2]},
		{door: "socket", client: launch.Client(t.Context(), s.Operator), chores: chores},
		{door: "CLI", client: overCLI(s.Operator), chores: chores},
		{door: "REST", client: overREST(s.URL(), token), chores: chores},
		{door: "MCP", client: overMCP(s.URL(), token), chores: chores[:4]}, // chat is no tool
	}
	for _, l := range s.labourers {
		l.repo, l.pause = s.dev.Repo, pause
	}
	return s
}

// spoilProviders makes about one request in ten to the forge or the model go wrong.
func (s *soak) spoilProviders(long bool) {
	strikes := func(oneIn int) bool { return rand.IntN(oneIn) == 0 && s.faults.Add(1) > 0 }
	for _, f := range fault.All() {
		oneIn := 200
		if f.Name == fault.Hang.Name { // which costs a whole deadline
			if oneIn = 5000; !long {
				continue
			}
		}
		s.dev.Forge.Inject(f, fault.Always, func(*http.Request) bool { return strikes(oneIn) })
		s.dev.Forge.Inject(f.After(), fault.Always, func(*http.Request) bool { return strikes(oneIn) })
	}
	server := llmtest.Start(func(req model.Request) modeltest.Answer {
		answer := modeltest.Echo(req)
		if answer.Drop = strikes(20); strikes(20) {
			answer.Status = http.StatusServiceUnavailable
		}
		return answer
	})
	s.t.Cleanup(server.Close)
	for name, url := range map[string]string{"model-anthropic": server.URL, "embeddings": server.URL + "/v1"} {
		expect(s.t, s.operator.piping(llmtest.Key).call("secret", "provider", "set", name, "--url", url, "--input", "-"), envelope.Succeeded)
	}
}

func (s *soak) total(counter func(*labourer) *atomic.Int64) (sum int64) {
	for _, l := range s.labourers {
		sum += counter(l).Load()
	}
	return sum
}

func refusedForSpace(l *labourer) *atomic.Int64 { return &l.refusedForSpace }

func (s *soak) kill() { _ = s.Signal(syscall.SIGKILL); s.kills++ }

// batter kills the daemon again and again for a while.
func (s *soak) batter(span time.Duration) {
	for end := time.Now().Add(span); time.Now().Before(end); {
		time.Sleep(rand.N(max(span/30, time.Second)))
		s.kill()
		is.New(s.t).NoErr(s.Start(s.t.Context(), s.flags...))
	}
}

// abandonATask leaves a lease to run out.
func (s *soak) abandonATask() {
	expect(s.t, s.operator.call("coord", "task", "claim", "--term", "500ms"), envelope.Succeeded)
}

// starve fills the disk until calls are refused, and does something meanwhile. Once there
// is room again, every door must work with no help, and so must the timed job that ends a lease.
func (s *soak) starve(meanwhile func()) {
	s.abandonATask()
	before := s.total(refusedForSpace)
	waitUntil(s.t, func() string { return "a refusal on a full disk" }, func() bool { s.disk.fill(); return s.total(refusedForSpace) > before+5 })
	meanwhile()
	s.fullDisks++
	for _, l := range s.labourers {
		before := l.acknowledged.Load()
		waitUntil(s.t, func() string { return l.door + " to work again" }, func() bool { return l.acknowledged.Load() > before })
	}
	waitUntil(s.t, func() string { return "the lease to end" }, func() bool {
		return len(dataOf[capability.List[brain.Summary]](s.t, s.operator.call("brain", "task", "list", "--status", "running")).Items) == 0
	})
	status, _ := page(s.t, s.URL()+"/readyz")
	is.New(s.t).Equal(status, http.StatusOK)
}

// endure leaves one process alive for a while, through full disks, and samples its gauges.
func (s *soak) endure(span time.Duration, fullDisks int) {
	const samples = 120
	url := s.URL()
	for n := range samples {
		if time.Sleep(span / samples); n%4 == 0 {
			s.abandonATask() // so that the job queue, which rests when idle, runs all along
		}
		if n%(samples/fullDisks) == samples/fullDisks/2 {
			s.starve(func() { time.Sleep(span / samples); s.disk.clear() })
		}
		_, metrics := page(s.t, url+"/metrics")
		for _, g := range s.gauges {
			g.samples = append(g.samples, metricIn(s.t, metrics, g.metric)/g.unit)
		}
	}
}

// `make soak` runs it for twenty minutes.
func TestSoak(t *testing.T) {
	t.Parallel()
	long := longSoak()
	is, s, began := is.New(t), newSoak(t, long), time.Now()
	var done atomic.Bool
	var wg sync.WaitGroup
	for _, l := range s.labourers {
		wg.Go(func() { l.work(t, &done) })
	}
	t.Cleanup(wg.Wait)

	s.batter(*soakTime / 8)
	s.endure(*soakTime*7/10, max(1, int(soakTime.Minutes()*2/5)))
	s.starve(func() { // it dies on a full disk, where it may not be able to start
		s.kill()
		err := s.Start(t.Context(), s.flags...)
		if s.disk.clear(); err != nil {
			is.NoErr(s.Start(t.Context(), s.flags...))
		}
	})
	s.batter(max(*soakTime-time.Since(began), *soakTime/20))
	done.Store(true)
	wg.Wait()

	for _, g := range s.gauges {
		g.checkFlat(t, long)
	}
	uncertain, receipts, records := 0, 0, int64(0)
	for _, l := range s.labourers {
		uncertain += l.account(t)
		for some := range slices.Chunk(l.receipts, 5000) {
			verified := dataOf[audit.Verified](t, s.operator.piping(strings.Join(some, "\n")).call("audit", "trail", "verify", "--checkpoint", "-"))
			is.Equal(verified.Receipts, len(some))
			receipts, records = receipts+len(some), verified.Records
		}
	}
	interrupted := s.total(func(l *labourer) *atomic.Int64 { return &l.interrupted })
	is.True(interrupted > 0 && s.faults.Load() > 0) // the disasters did land among calls
	is.True(!strings.Contains(s.log(), "panic"))
	t.Logf("%s: %d kills, %d full disks, %d provider faults", time.Since(began).Round(time.Second), s.kills, s.fullDisks, s.faults.Load())
	t.Logf("%d calls: %d met no daemon, %d were refused for space", s.total(func(l *labourer) *atomic.Int64 { return &l.calls }), interrupted, s.total(refusedForSpace))
	t.Logf("%d writes acknowledged, %d left uncertain; %d receipts in a trail of %d records",
		s.total(func(l *labourer) *atomic.Int64 { return &l.acknowledged }), uncertain, receipts, records)
}
