// Package daemon is mosaicd: the broker that knows who is calling, decides, acts once,
// and can prove it afterwards. Another module builds its own by calling [Main] or
// [Start] with more capabilities.
package daemon

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/keyring"
	"github.com/mosaicstack/mosaic/adapter/store"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/frontends/internal/wiring"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Config describes a daemon. Only StateDir is required.
type Config struct {
	StateDir string
	// Listen is a TCP address, or "" for the sockets alone.
	Listen string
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
	// Log defaults to discarding.
	Log *slog.Logger
}

// Daemon is a running mosaicd.
type Daemon struct {
	State State
	// Addr is the TCP address that it listens on, or "".
	Addr string

	log     *slog.Logger
	shared  wiring.Shared
	catalog capability.Catalog
	engine  *engine.Engine
	doors   *doors
	metrics *metrics

	db        *store.DB
	trail     *store.Trail
	ledger    *store.Ledger
	seats     *store.Seats
	secrets   *store.Secrets
	policies  *store.Policies
	approvals *store.Approvals

	// life ends when the daemon stops; background counts the goroutines that follow it.
	life       context.Context
	background sync.WaitGroup
	closers    []func() error
	closeOnce  func() error
}

// Start opens the state folder, which may be empty or missing, and serves until Close.
func Start(ctx context.Context, config Config) (*Daemon, error) {
	if config.Host.FS == nil {
		config.Host = registry.ThisHost()
	}
	d := &Daemon{
		log:     cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		catalog: catalog.All().With(config.Capabilities...),
		shared:  wiring.Shared{Resolver: registry.NewResolver(config.Host), HTTP: httpx.New(httpx.Options{TLS: config.TLS})},
	}
	d.closeOnce = sync.OnceValue(d.close)
	if err := d.start(ctx, config); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Daemon) start(ctx context.Context, config Config) error {
	keys, err := d.openState(ctx, config)
	if err != nil {
		return err
	}
	interrupted, err := d.ledger.Recover(ctx)
	if err != nil {
		return err
	}
	var stop context.CancelFunc
	d.life, stop = context.WithCancel(context.WithoutCancel(ctx))
	d.onClose(func() error { stop(); d.background.Wait(); d.shared.HTTP.Close(); return nil })
	d.metrics = newMetrics(d)
	d.engine = engine.New(engine.Config{
		Catalog: d.catalog, Policy: d.policies.Current, Ledger: d.ledger, Credentials: d.secrets, Trail: d.trail, Approvals: d.approvals,
		Ports: slices.Concat(d.shared.Ports(), d.adminPorts(), d.commsPorts(), d.seatPorts(config), d.coordPorts(), config.Ports), DigestKey: keys.Digests, Observe: d.observe,
	})
	if err := d.openDoors(ctx, config); err != nil {
		return err
	}
	d.background.Go(func() { d.readBack(interrupted) })
	d.background.Go(d.keepIndexing)
	return nil
}

// openState locks the folder, and opens the database under its key.
func (d *Daemon) openState(ctx context.Context, config Config) (keys keyring.Keyring, err error) {
	if d.State, err = stateAt(config.StateDir); err != nil {
		return keys, err
	}
	lock, err := d.State.lock()
	if err != nil {
		return keys, err
	}
	d.onClose(lock.Close)
	keys, keyFile, err := d.State.keys(config.KeyFile, config.Host)
	if err != nil {
		return keys, err
	}
	if d.db, err = openDatabase(ctx, d.State.Database(), keys, keyFile, d.log); err != nil {
		return keys, err
	}
	d.onClose(d.db.Close)
	var errs [4]error
	d.ledger, d.approvals = d.db.Ledger(), d.db.Approvals(keys.Secrets)
	d.trail, errs[0] = d.db.Trail(ctx, keys.Trail)
	d.seats, errs[1] = d.db.Seats(ctx, d.State.SeatSocket)
	d.secrets, errs[2] = d.db.Secrets(ctx, keys.Secrets)
	d.policies, errs[3] = d.db.Policies(ctx)
	return keys, errors.Join(errs[:]...)
}

func openDatabase(ctx context.Context, path string, keys keyring.Keyring, keyFile string, log *slog.Logger) (*store.DB, error) {
	db, err := store.Open(ctx, path, log)
	if err != nil {
		return nil, err
	}
	if err = db.BindKey(ctx, keys.Fingerprint); errors.Is(err, store.ErrWrongKey) {
		err = fmt.Errorf("%w than the one in %s; pass the right one with --key-file", err, keyFile)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

func (d *Daemon) adminPorts() capability.Ports {
	return capability.Ports{
		capability.Supply(office{d.seats, d}),
		capability.Supply(secret.Desk{Vault: d.secrets, Roster: d.seats}),
		capability.Supply(policies.Desk{Store: d.policies, Roster: d.seats, Catalog: d.catalog}),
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
