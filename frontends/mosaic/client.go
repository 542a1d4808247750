// Package mosaic is the library's door. [Open] gives a client wired as the mosaic
// binary is, and every capability can be called through it:
//
//	client, err := mosaic.Open(ctx)
//	...
//	res, err := git.IssueView.Call(ctx, client, git.ViewInput{Number: 42})
package mosaic

import (
	"context"
	"slices"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/broker"
	"github.com/mosaicstack/mosaic/adapter/checkout"
	"github.com/mosaicstack/mosaic/adapter/credfile"
	"github.com/mosaicstack/mosaic/adapter/fileledger"
	"github.com/mosaicstack/mosaic/adapter/local"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/internal/wiring"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// Client is a capability.Invoker that completes each call's target and runs it where
// the topology says. It is safe for concurrent use.
type Client struct {
	catalog  capability.Catalog
	resolver *registry.Resolver
	checkout checkout.Checkout
	actor    envelope.ActorHint
	http     *httpx.Client
	local    *local.Invoker

	mu     sync.Mutex
	routed bool
	broker *broker.Invoker // nil in local mode
}

// Open returns a client. It reads and connects to nothing until a call needs it, so a
// broken configuration is a verdict of that call; only a wrong option is an error here.
func Open(_ context.Context, options ...Option) (*Client, error) {
	s := settings{host: registry.ThisHost(), policy: policy.Document{SchemaVersion: policy.SchemaVersion}}
	for _, option := range options {
		option(&s)
	}
	c := &Client{catalog: catalog.All().With(s.entries...), resolver: registry.NewResolver(s.host), http: httpx.New(httpx.Options{})}
	if len(s.policy.Grants)+len(s.policy.Denies) > 0 {
		if err := policy.Check(s.policy, c.catalog.Subjects()); err != nil {
			return nil, err
		}
	}
	s.policy.Grants = append(policy.Packaged().Grants, s.policy.Grants...)
	c.checkout = checkout.Checkout{Dir: s.dir, Resolver: c.resolver}
	c.actor = envelope.ActorHint{Seat: s.host.Getenv("MOSAIC_SEAT"), Lane: s.host.Getenv("MOSAIC_LANE")}
	if s.actor != nil {
		c.actor = *s.actor
	}
	c.local = local.New(local.Config{Policy: s.policy, Engine: engine.Config{
		Catalog:     c.catalog,
		Ledger:      fileledger.Ledger{Dir: s.host.LedgerDir()},
		Credentials: credfile.Source{Host: s.host},
		Ports:       slices.Concat(wiring.Shared{Resolver: c.resolver, HTTP: c.http}.Ports(), c.seatPorts(), c.harnessPorts(), c.migratePorts(), c.prdPorts(), c.loginPorts(), s.ports),
	}})
	return c, nil
}

// Catalog returns the capabilities that the client knows.
func (c *Client) Catalog() capability.Catalog { return c.catalog }

// Close drops idle connections. The client stays usable.
func (c *Client) Close() {
	c.http.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.broker != nil {
		c.broker.Close()
	}
}

// Invoke implements capability.Invoker.
func (c *Client) Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	if req.ActorHint == (envelope.ActorHint{}) {
		req.ActorHint = c.actor
	}
	d := c.catalog.Lookup(req.CapabilityID)
	invoker, err := c.route(d)
	if err != nil {
		return envelope.Refuse(req, err)
	}
	var res envelope.Raw
	warnings, err := c.complete(ctx, d, &req)
	if err != nil {
		res = envelope.Refuse(req, err)
	} else {
		res = invoker.Invoke(ctx, req, input)
	}
	for _, warning := range warnings {
		if !slices.Contains(res.Diagnostics, warning) {
			res.Diagnostics = append(res.Diagnostics, warning)
		}
	}
	return res
}

// route returns where d runs. The first topology that can be read holds for the
// client's life, so that removing the file cannot downgrade a running program.
func (c *Client) route(d *capability.Definition) (capability.Invoker, error) {
	if d != nil && d.Place == capability.OnSeat {
		if d.Mutates() { // its ledger is under the home
			return c.local, c.resolver.Host.CheckHome()
		}
		return c.local, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.routed {
		topology, err := c.resolver.Topology()
		if err != nil {
			return nil, err
		}
		if c.routed = true; topology.Mode == registry.Broker {
			c.broker = c.connect(topology.Broker)
		}
	}
	if c.broker != nil {
		return c.broker, nil
	}
	return c.local, nil
}
