// Package daemon is mosaicd: the broker that knows who is calling, decides, acts once,
// and can prove it afterwards. Another module builds its own by calling [Main] or
// [Start] with more capabilities.
package daemon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/frontends/authapi"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/frontends/internal/wiring"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Config describes a daemon. Only StateDir is required.
type Config struct {
	StateDir string
	// Database is the URL of a PostgreSQL database, or "" for SQLite in StateDir.
	Database string
	Gateway
	// Operators names the system users who are operators, besides the daemon's own.
	Operators []string
	// KeyFile holds the master key, if that is kept outside StateDir.
	KeyFile string
	// Host supplies the registry and the topology. It defaults to this process's.
	Host registry.Host
	// Capabilities adds to the catalog, and Ports supplies what their handlers need.
	Capabilities []capability.Entry
	Ports        []capability.Provider
	// TLS replaces the system's trust settings for connections to providers.
	TLS *tls.Config
	// Models makes the clients of model providers, Mounts adds front-ends to the gateway, and
	// Tracing starts a tracer. Package mosaicd fills in all three.
	Models  func(*http.Client) model.Connector
	Mounts  []Mount
	Tracing func(context.Context) (Tracer, error)
	// EmbeddingModel defaults to DefaultEmbeddingModel.
	EmbeddingModel string
	// Hasher replaces scrypt for passwords, as in a test that must be quick.
	Hasher account.Hasher
	// Log defaults to discarding.
	Log *slog.Logger
}

// Daemon is a running mosaicd.
type Daemon struct {
	State State
	// Addr is the TCP address that it listens on, and URL where people reach that. Both may be "".
	Addr, URL string

	config  Config
	log     *slog.Logger
	shared  wiring.Shared
	catalog capability.Catalog
	engine  *engine.Engine
	doors   *doors
	metrics *metrics
	auth    *authapi.API
	vigil   vigil
	tracer  Tracer

	db        *store.DB
	trail     *store.Trail
	ledger    *store.Ledger
	seats     *store.Seats
	secrets   *store.Secrets
	policies  *store.Policies
	approvals *store.Approvals
	accounts  *store.Accounts

	// life ends when the daemon stops; background counts the goroutines that follow it.
	life       context.Context
	background sync.WaitGroup
	// calls ends before that, when reads and waits must stop.
	calls     context.Context
	endCalls  context.CancelFunc
	closers   []func() error
	closeOnce func() error
}

// Start opens the state folder, which may be empty or missing, and serves until Close.
func Start(ctx context.Context, config Config) (*Daemon, error) {
	d := newDaemon(config)
	if err := d.start(ctx); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func newDaemon(config Config) *Daemon {
	if config.Host.FS == nil {
		config.Host = registry.ThisHost()
	}
	d := &Daemon{
		config:  config,
		log:     cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		catalog: catalog.All().With(config.Capabilities...),
		shared:  wiring.Shared{Resolver: registry.NewResolver(config.Host), HTTP: httpx.New(httpx.Options{TLS: config.TLS})},
	}
	d.closeOnce = sync.OnceValue(d.close)
	return d
}

func (d *Daemon) start(ctx context.Context) error {
	keys, err := d.openStore(ctx)
	if err != nil {
		return err
	}
	if err := d.startTracing(ctx); err != nil {
		return err
	}
	var port net.Listener
	if d.config.Listen != "" {
		if port, err = d.listen(ctx); err != nil {
			return err
		}
	}
	var stop context.CancelFunc
	d.life, stop = context.WithCancel(context.WithoutCancel(ctx))
	d.onClose(func() error { stop(); d.background.Wait(); d.shared.HTTP.Close(); return nil })
	d.calls, d.endCalls = context.WithCancel(d.life)
	d.metrics = newMetrics(d)
	parts := engine.Config{
		Catalog: d.catalog, Policy: d.policies.Current, Ledger: d.ledger, Credentials: d.secrets, Trail: d.trail, Approvals: d.approvals,
		Ports: slices.Concat(d.shared.Ports(), d.adminPorts(), d.commsPorts(), d.seatPorts(), d.coordPorts(), d.accountPorts(), d.agentPorts(), d.oversightPorts(), d.config.Ports), DigestKey: keys.Digests, Observe: d.observe,
	}
	if d.tracer != nil {
		parts.Trace = d.tracer.Call
	}
	d.engine = engine.New(parts)
	if err := d.openDoors(port); err != nil {
		return err
	}
	d.background.Go(d.keepRecovering)
	d.background.Go(d.keepVigil)
	d.background.Go(d.runJobs)
	d.background.Go(d.keepIndexing)
	return nil
}

func (d *Daemon) adminPorts() capability.Ports {
	forges := func() []registry.Instance {
		reg, err := d.shared.Resolver.Registry()
		if err != nil {
			return nil // a broken config.json must not keep an operator from the policy
		}
		return reg.Gitea
	}
	return capability.Ports{
		capability.Supply(office{d.seats, d}),
		capability.Supply(secret.Desk{Vault: d.secrets, Roster: d.seats, Forges: forges}),
		capability.Supply(policies.Desk{Store: d.policies, Roster: d.seats, Catalog: d.catalog, Forges: forges, Users: d.accounts.Users, Servers: d.db.Toolshed().Servers}),
		capability.Supply(audit.Desk{Archive: d.trail, Roster: d.seats, Catalog: d.catalog}),
	}
}

// Handler returns the HTTP API for another service to mount, behind that service's own
// way of knowing who is calling. Stop that server before closing the daemon.
func (d *Daemon) Handler(identify httpapi.Identify) http.Handler {
	return httpapi.New(d.engine, d.catalog, identify)
}

func (d *Daemon) onClose(f func() error) { d.closers = append(d.closers, f) }

// Close takes no new calls, lets the writes under way finish, and closes the database.
func (d *Daemon) Close() error { return d.closeOnce() }

func (d *Daemon) close() error {
	var errs []error
	for _, f := range slices.Backward(d.closers) {
		errs = append(errs, f())
	}
	return errors.Join(errs...)
}
