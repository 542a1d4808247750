// Package mosaictest runs the real engine and adapters against a fake forge, for
// mosaic's own tests and for yours:
//
//	h := mosaictest.New(t)
//	n := h.Forge.AddIssue(gittest.Issue{Title: "Crash"})
//	h.Forge.FailNextWrite(fault.Drop.After())
//	res, err := git.IssueComment.Call(ctx, h, git.CommentInput{Repo: h.Repo, Number: n, Body: "Fixed"})
package mosaictest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mosaicstack/mosaic/adapter/gitea/giteatest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Instance is the name under which the forge is registered.
const Instance = "home"

// Forge is a repository to seed, behind a proxy that counts requests and injects
// faults. Seeding goes past the proxy.
type Forge struct {
	*giteatest.Repo
	*fault.Proxy
}

// Harness is a home directory set up for one forge. As an Invoker, it makes calls in
// the implementer lane.
type Harness struct {
	Forge Forge
	// Repo is the target for the forge's repository.
	Repo git.Repo
	// Token is the credential that calls use: that of the forge's user alice.
	Token redact.Secret
	// Host is the private home and environment. Pass its Environ to a child process.
	Host registry.Host
	// Dir is the working directory of calls, and starts empty.
	Dir string
	// Daemon is nil unless the harness is Brokered.
	Daemon *daemon.Daemon

	t       testing.TB
	config  config
	invoker capability.Invoker
	// proxies stand before the providers, and secrets are all that were stored.
	proxies []*fault.Proxy
	secrets []redact.Secret
}

// Option adjusts a Harness.
type Option func(*config)

type config struct {
	server   *giteatest.Server
	entries  []capability.Entry
	ports    []capability.Provider
	grants   []policy.Rule
	denies   []policy.Rule
	brokered bool
	model    bool
	daemon   []func(*daemon.Config)
}

// OnServer uses a running server, such as a real Gitea, instead of a new simulated one.
func OnServer(server *giteatest.Server) Option { return func(c *config) { c.server = server } }

// WithCapabilities adds your own capabilities to the catalog.
func WithCapabilities(entries ...capability.Entry) Option {
	return func(c *config) { c.entries = append(c.entries, entries...) }
}

// WithPorts adds providers, such as fakes of your own. They win over mosaic's.
func WithPorts(providers ...capability.Provider) Option {
	return func(c *config) { c.ports = append(c.ports, providers...) }
}

// WithGrants adds to the packaged lanes.
func WithGrants(rules ...policy.Rule) Option {
	return func(c *config) { c.grants = append(c.grants, rules...) }
}

// WithDenies narrows the packaged lanes.
func WithDenies(rules ...policy.Rule) Option {
	return func(c *config) { c.denies = append(c.denies, rules...) }
}

// New returns a harness that ends with the test. It reads nothing of the real home.
func New(t testing.TB, options ...Option) *Harness {
	t.Helper()
	h := &Harness{t: t, Dir: t.TempDir()}
	for _, option := range options {
		option(&h.config)
	}
	server := h.config.server
	if server == nil {
		server = giteatest.Simulate(giteatest.DefaultPageCap)
		t.Cleanup(server.Stop)
	}
	h.Forge = Forge{server.NewRepo(t), fault.NewProxy(server.URL)}
	t.Cleanup(h.Forge.Close)
	h.proxies = []*fault.Proxy{h.Forge.Proxy}
	h.Repo, h.Token = git.Repo{Instance: Instance, FullName: h.Forge.FullName()}, server.Tokens[giteatest.Alice]
	h.Host = registry.HostFrom([]string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"})
	h.Host.FS = withoutSystemFiles{h.Host.FS}
	h.WriteFile(h.Host.ConfigPath(), fmt.Sprintf(`{"instances": {"gitea": {%q: {"url": %q}}}}`, Instance, h.Forge.URL))
	if h.config.brokered {
		h.startBroker()
	}
	h.UseToken(h.Token)
	h.invoker = h.As(policy.Implementer)
	return h
}

// Invoke implements capability.Invoker.
func (h *Harness) Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	return h.invoker.Invoke(ctx, req, input)
}

// As returns a client for a seat that is named after its lane.
func (h *Harness) As(lane string) *mosaic.Client { return h.Seat(lane, lane) }

// Seat returns a client for a seat in a lane.
func (h *Harness) Seat(name, lane string) *mosaic.Client {
	h.t.Helper()
	client, err := mosaic.Open(h.t.Context(),
		mosaic.WithHost(h.HostOf(name, lane)), mosaic.WithDir(h.Dir),
		mosaic.WithCapabilities(h.config.entries...), mosaic.WithPorts(h.config.ports...),
		mosaic.WithGrants(h.config.grants...), mosaic.WithDenies(h.config.denies...))
	h.must(err)
	h.t.Cleanup(client.Close)
	return client
}

// HasPorts reports whether WithPorts was given. A child process lacks those ports.
func (h *Harness) HasPorts() bool { return len(h.config.ports) > 0 }

// UseToken replaces the forge's credential.
func (h *Harness) UseToken(token redact.Secret) {
	h.Token = token
	h.SetSecret(registry.Instance{Name: Instance}.CredentialName(), h.Forge.URL, token)
}

// Setenv sets a variable for the clients and processes that are made after it.
func (h *Harness) Setenv(name, value string) {
	h.Host.Environ = append(slices.Clip(h.Host.Environ), name+"="+value)
}

// WriteFile writes an owner-only file, and the folders above it. A relative path is below Dir.
func (h *Harness) WriteFile(path, content string) {
	h.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(h.Dir, path)
	}
	h.must(os.MkdirAll(filepath.Dir(path), 0o700))
	h.must(os.WriteFile(path, []byte(content), 0o600))
}

func (h *Harness) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatalf("mosaictest: %v", err)
	}
}
