package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git/gittest"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/policy"
)

const clients = 64

// broker times mosaicd beside a bare proxy, against an upstream that answers at once.
func broker(b *bench) {
	upstream := instantForge(b)
	bare := bareProxy(b, upstream)
	small, large := b.fleet(upstream, clients, 10_000), b.fleet(upstream, 1000, 1_000_000)

	t := medians(3000, small.reader(0), bare(0))
	report("one client's median latency", ms(t[0]), "a bare proxy", ms(t[1]), atMost(1.5))
	rates := throughputs(clients, small.reader, bare, large.reader)
	report("audited reads at 64 clients", rates[0], "a bare proxy", rates[1], atLeast(0.5))
	report("the same with 1,000 seats, 1,000 grants and a million records", rates[2], "the small case", rates[0], atLeast(0.8))
	t = medians(200, large.query(), small.query())
	report("a filtered audit query among them", ms(t[0]), "the small case", ms(t[1]), atMost(2))
	report("the daemon's peak memory at that load", peakMemory(b, large.Process.Pid), "the limit", figure{100, "MiB"}, atMost(1))

	distantView(b)
}

// instantForge answers every request with one issue, as real Gitea words it.
func instantForge(b *bench) string {
	server := b.realGitea()
	repo := server.NewRepo(b)
	repo.AddIssue(gittest.Issue{Title: "Crash when the config is empty", Body: "Start it with an empty file, and it panics.", Labels: []int64{repo.AddLabel("bug")}})
	s := b.newShell()
	s.env = append(s.env, "BARE_API="+server.URL+"/api/v1", "BARE_TOKEN="+server.Tokens[giteatest.Alice].Reveal())
	issue := s.run("bare", "GET", "/repos/"+repo.FullName()+"/issues/1")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(issue)
	}))
	b.Cleanup(upstream.Close)
	return upstream.URL
}

func bareProxy(b *bench, upstream string) func(client int) func() {
	dir := b.TempDir()
	socket := filepath.Join(dir, "sock")
	cmd := exec.CommandContext(b.ctx, "bare", "proxy", socket, filepath.Join(dir, "log"))
	cmd.Env = []string{"BARE_API=" + upstream, "BARE_TOKEN=token"}
	b.Must(cmd.Start())
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for _, err := os.Stat(socket); err != nil && b.ctx.Err() == nil; _, err = os.Stat(socket) {
		time.Sleep(10 * time.Millisecond)
	}
	return func(int) func() { return b.requester(socket, http.MethodGet, "/repos/acme/r0/issues/1", "") }
}

// fleet is a running mosaicd in which each seat has a grant for a repository of its own.
type fleet struct {
	*bench
	*launch.Daemon
	seats int
}

func seatName(i int) string { return fmt.Sprint("seat-", i) }

func (b *bench) startDaemon(forgeURL string, token redact.Secret, doc policy.Document, seats []string, env ...string) *launch.Daemon {
	d, err := launch.New(b.TempDir(), forgeURL)
	b.Must(err)
	d.Operator.Environ = append(d.Operator.Environ, env...)
	b.Must(d.Start(b.ctx))
	b.Cleanup(func() { _ = d.Stop() })
	b.Must(d.Provision(b.ctx, token, doc, seats...))
	return d
}

func (b *bench) fleet(upstream string, seats, records int) fleet {
	doc, names := policy.Packaged(), []string{}
	for i := range doc.Grants {
		doc.Grants[i].Seats = []string{"typical"}
	}
	for i := range seats {
		names = append(names, seatName(i))
		doc.Grants = append(doc.Grants, policy.Rule{
			Lanes: []string{policy.Implementer}, Capabilities: []string{"git.issue.*"}, Scope: map[string][]string{"repo": {fmt.Sprint("acme/r", i)}},
		})
	}
	f := fleet{b, b.startDaemon(upstream, "a-token-for-the-benchmark", doc, append(names, "typical")), seats}
	b.Must(f.Stop())
	f.fillTrail(records)
	b.Must(f.Start(b.ctx))
	return f
}

// fillTrail writes records straight into the stopped daemon's store, which is quicker than calls.
func (f fleet) fillTrail(records int) {
	keys, err := keyring.Load(f.State.KeyFile())
	f.Must(err)
	db, err := store.Open(f.ctx, f.State.Database(), slog.New(slog.DiscardHandler))
	f.Must(err)
	trail, err := db.Trail(f.ctx, keys.Trail)
	f.Must(err)
	const writers = 500
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := w; i < records; i += writers {
				status := envelope.Succeeded
				if i/f.seats%10 == 0 {
					status = envelope.Denied
				}
				_, err := trail.Append(f.ctx, audit.Record{
					Version: audit.FormatVersion, Time: time.Now().UTC(), Phase: audit.Outcome, CapabilityID: "git.issue.view", Status: status,
					Actor: policy.Actor{Kind: policy.Seat, Name: seatName(i % f.seats), Lane: policy.Implementer}, CorrelationID: envelope.NewID(),
					Target:   envelope.Scalars{"instance": "home", "repo": "acme/r0", "number": i},
					Decision: &policy.Decision{Allowed: true, Rule: "grants[0]", Revision: 1, Digest: envelope.Digest("policy")}, DataDigest: envelope.Digest("data"),
				})
				f.Must(err)
			}
		})
	}
	wg.Wait()
	f.Must(trail.Index(f.ctx))
	f.Must(db.Close())
}

func (f fleet) reader(client int) func() {
	seat := client * f.seats / clients
	return f.requester(f.State.SeatSocket(seatName(seat)), http.MethodPost, "/v1/invoke",
		fmt.Sprintf(`{"request":{"schemaVersion":1,"capabilityId":"git.issue.view","target":{"instance":"home","repo":"acme/r%d","number":1}}}`, seat))
}

// query asks for a seat's latest ten calls that were denied, as one in ten is.
func (f fleet) query() func() {
	return f.requester(f.State.OperatorSocket(), http.MethodPost, "/v1/invoke",
		`{"request":{"schemaVersion":1,"capabilityId":"audit.event.list","arguments":{"seat":"seat-5","status":"denied","limit":10}}}`)
}

func peakMemory(b *bench, pid int) figure {
	peak, err := launch.PeakMemory(pid)
	b.Must(err)
	return figure{float64(peak) / (1 << 20), "MiB"}
}
