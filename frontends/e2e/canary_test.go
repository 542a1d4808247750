//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"io/fs"
	"log/slog"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/tracing"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/internal/cases"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// canaries are what must not be found. A body may be stored and returned; a secret may not.
type canaries struct {
	mu              sync.Mutex
	bodies, secrets []string
}

func (c *canaries) add(more *canaries) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bodies, c.secrets = append(c.bodies, more.bodies...), append(c.secrets, more.secrets...)
}

func (c *canaries) all() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.bodies, c.secrets))))
}

// search fails the test for each canary that text holds, as it is or encoded.
func search(t *testing.T, place, text string, canaries []string) {
	t.Helper()
	for _, canary := range canaries {
		for _, form := range []string{canary, hex.EncodeToString([]byte(canary)), base64.RawStdEncoding.EncodeToString([]byte(canary[:len(canary)/3*3]))} {
			if i := strings.Index(text, form); i >= 0 {
				t.Errorf("%s holds %q: %q", place, canary, text[max(i-150, 0):min(i+len(form)+50, len(text))])
			}
		}
	}
}

// searchFiles searches all below dir but for the credential files, which are there to hold secrets.
func searchFiles(t *testing.T, dir string, canaries []string) {
	t.Helper()
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error { // there may be no such folder
		if err == nil && entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) != "credentials" {
			text, _ := os.ReadFile(path) // it may have gone
			search(t, path, string(text), canaries)
		}
		return nil
	})
}

// underStrace runs the test again in a process whose descendants' arguments are all recorded.
// There it returns the record's path; here, "".
func underStrace(t *testing.T) string {
	const variable = "MOSAIC_TEST_EXECS"
	if path := os.Getenv(variable); path != "" {
		return path
	}
	t.Parallel()
	path := filepath.Join(t.TempDir(), "execs")
	cmd := exec.CommandContext(t.Context(), "strace", "--follow-forks", "--seccomp-bpf", "--trace=execve", "--signal=none", "--quiet=all",
		"--string-limit=100000", "--output", path, os.Args[0], "-test.run", "^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), variable+"="+path)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return ""
}

// Every capability is called through the command line, in each mode that it has, with a canary
// in each private input: while the forge echoes requests in its errors, with input that is
// spoiled, and with input that is good.
func TestCanaries(t *testing.T) {
	execs := underStrace(t)
	if execs == "" {
		return
	}
	spans, planted := new(receiver), new(canaries)
	collector := httptest.NewServer(spans)
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	t.Cleanup(func() {
		collector.Close()
		arguments, _ := os.ReadFile(execs)
		is.New(t).True(len(spans.spans) > 0 && bytes.Contains(arguments, []byte(`["git", `))) // both have recorded
		search(t, "a trace", string(spans.raw), planted.all())
		search(t, "a process's arguments", string(arguments), planted.all())
	})
	for _, c := range cases.All() {
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			if (parityDoor{name: "CLI"}).fits(c) {
				planted.add(hunt(t, c))
			}
			if c.Place != capability.OnSeat {
				planted.add(hunt(t, c, mosaictest.Brokered()))
			}
		})
	}
}

// hunt tries one case on one harness, and searches all that is that harness's own.
func hunt(t *testing.T, c mosaictest.Case, options ...mosaictest.Option) *canaries {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	is.New(t).NoErr(err)
	t.Cleanup(func() { _ = log.Close() })
	h := mosaictest.New(t, slices.Concat(c.Options, options, []mosaictest.Option{mosaictest.WithDaemon(func(config *daemon.Config) {
		config.Log = slog.New(slog.NewJSONHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		config.Tracing = func(ctx context.Context) (daemon.Tracer, error) { return tracing.New(ctx) }
	})})...)
	var stderr, diagnostics, data strings.Builder
	p := passage{shell: shell{Harness: h, t: t}, Case: c, stderr: &stderr}
	req, good := c.Prepare(h)
	p.req, p.host = req, h.HostOf(c.Lane, c.Lane)
	planted, spoiled, found := plant(t, c.Definition, good)
	if found.secrets = append(found.secrets, h.Token.Reveal()); c.Lane == policy.UserRole || c.Lane == policy.AdminRole {
		found.secrets = append(found.secrets, h.TokenOf(c.Lane, c.Lane).Reveal(), mosaictest.Password.Reveal())
	}

	var issued struct {
		Token string `json:"token"`
	}
	try := func(input envelope.Input) bool {
		if p.input = input; req.IdempotencyKey != "" {
			p.req.IdempotencyKey = envelope.NewID()
		}
		res := p.cli()
		_ = json.Unmarshal(res.Data, &issued) // most have no such member
		data.Write(res.Data)
		res.Data = nil
		_ = json.MarshalWrite(&diagnostics, res)
		return res.Status == envelope.Succeeded
	}
	succeeded := false
	if c.Credential != capability.NoCredential {
		h.Forge.FailNextWrite(fault.EchoRequest)
		succeeded = try(planted)
		h.Forge.FailReads(fault.EchoRequest)
		succeeded = try(planted) || succeeded
		h.Forge.Heal()
	}
	if !succeeded && !try(planted) && !try(good) {
		t.Errorf("it never succeeded: %s", &diagnostics)
	}
	for _, input := range spoiled {
		try(input)
	}

	search(t, "the data", data.String(), found.secrets)
	if issued.Token != "" {
		found.secrets = append(found.secrets, issued.Token)
	}
	search(t, "an envelope", diagnostics.String(), found.all())
	if search(t, "standard error", stderr.String(), found.secrets); c.Streams == nil { // a stream is data on its way
		search(t, "standard error", stderr.String(), found.bodies)
	}
	searchFiles(t, h.Host.LedgerDir(), found.bodies)
	searchFiles(t, h.Host.Home, found.secrets)
	searchFiles(t, h.Dir, found.secrets)
	if h.Daemon != nil {
		trail, _, code := p.with(h.HostOf(mosaictest.Operator, "").Environ...).text("audit", "event", "export")
		_, metrics := page(t, h.Daemon.URL+"/metrics")
		is.New(t).True(code == 0 && strings.Contains(trail, "policy.apply") && strings.Contains(metrics, "mosaic_calls_total"))
		search(t, "the trail", trail, found.all())
		search(t, "the metrics", metrics, found.all())
		searchFiles(t, log.Name(), found.all())
		searchFiles(t, string(h.Daemon.State), found.secrets)
	}
	return found
}
