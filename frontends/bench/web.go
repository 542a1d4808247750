package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability/coord"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/frontends/internal/sample"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/loopback"
)

// webSuite times each page of the dashboard on the demo's data, and with a million audit records
// and 10,000 tasks more. Half of those are in the one mission whose page is timed.
func webSuite(b *bench) {
	small, large := b.dashboard(0), b.dashboard(1_000_000)
	for range 100 {
		large.plan(50)
	}
	large.Mission = large.plan(5000)

	smallPages, largePages := small.Pages(), large.Pages()
	largePages["task"] = "/tasks/" + large.Mission + ".t7"
	heaviest, weight := "", 0
	for _, name := range slices.Sorted(maps.Keys(smallPages)) {
		t := medians(60, func() { large.load(largePages[name]) }, func() { small.load(smallPages[name]) })
		report("the page "+name+", grown", ms(t[0]), "on the demo's data", ms(t[1]), atMost(2))
		if bytes := large.load(largePages[name]); bytes > weight {
			heaviest, weight = name, bytes
		}
	}
	report("the heaviest page ("+heaviest+") with all assets, compressed", figure{float64(weight+large.assets()) / 1024, "KiB"}, "the limit", figure{150, "KiB"}, atMost(1))
}

// dashboard is a mosaicd with the demo's data.
type dashboard struct {
	*sample.Filled
	b *bench
}

func (b *bench) dashboard(records int) dashboard {
	server := b.realGitea()
	network := fault.NewProxy(server.URL)
	b.Cleanup(network.Close)
	d := b.startDaemon(network.URL, server.Tokens[giteatest.Alice], policy.Packaged(), nil)
	b.Must(d.Stop())
	fleet{b, d, 1000}.fillTrail(records)
	address, err := loopback.Reserve(b.ctx)
	b.Must(err)
	b.Must(d.Start(b.ctx, "--listen", address))
	return dashboard{sample.Site{Stage: b, State: d.State, URL: "http://" + address, Forge: server.NewRepo(b), Network: network}.Fill(b.ctx), b}
}

// plan imports a mission whose tasks form a tree, and returns its id.
func (d dashboard) plan(size int) string {
	tasks := make([]macp.Task, size)
	for i := range tasks {
		if tasks[i] = (macp.Task{ID: fmt.Sprint("t", i), Title: fmt.Sprint("Step ", i), Command: "true"}); i > 0 {
			tasks[i].DependsOn = []string{fmt.Sprint("t", (i-1)/3)}
		}
	}
	return sample.Call(d.Filled, sample.Operator, coord.MissionImport, coord.ImportInput{Project: d.Project, Mission: coord.MissionFile{Title: "Grown", Tasks: tasks}}).ID
}

// load returns how many compressed bytes a page has.
func (d dashboard) load(path string) int { return len(d.get(path, "gzip")) }

func (d dashboard) get(path, encoding string) []byte {
	req, err := http.NewRequestWithContext(d.b.ctx, http.MethodGet, d.URL+path, nil)
	d.b.Must(err)
	req.Header = http.Header{"Authorization": {"Bearer " + d.Token.Reveal()}, "Accept-Encoding": {encoding}}
	res, err := (&http.Client{Timeout: time.Minute}).Do(req)
	d.b.Must(err)
	defer res.Body.Close()
	body, err := io.ReadAll(res.Body)
	if d.b.Must(err); res.StatusCode != http.StatusOK || res.Request.URL.Path != req.URL.Path {
		d.b.Fatalf("%s answers %s", path, res.Status)
	}
	return body
}

// assets returns the compressed size of all that the overview refers to.
func (d dashboard) assets() (bytes int) {
	paths := regexp.MustCompile(`/assets/[\w.]+`).FindAllString(string(d.get("/", "identity")), -1)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		bytes += d.load(path)
	}
	return bytes
}
