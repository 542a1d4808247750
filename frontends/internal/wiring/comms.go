package wiring

import (
	"context"
	"path/filepath"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/fleetcomms"
	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/adapter/matrix"
	"github.com/mosaicstack/mosaic/adapter/tmux"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/registry"
)

func (s Shared) commsPorts() capability.Ports {
	return capability.Ports{capability.Provide(Post{Shared: s, Dir: s.Resolver.Host.CommsDir()}.Office)}
}

// Post turns the topology's comms routes into transports. It reads the topology for
// each call, so a changed route needs no restart.
type Post struct {
	Shared
	// Dir holds a mailbox for each transport.
	Dir string
	// Native returns a seat's view of mosaicd's own store. It is nil in local mode.
	Native func(self comms.Address) comms.Transport
	// Terminals knows the seats that mosaicd has started. It is nil in local mode.
	Terminals tmux.Terminals
}

// Office opens the port of the comms capabilities.
func (p Post) Office(_ context.Context, call *capability.Invocation) (o comms.Office, err error) {
	o = comms.Office{Trust: comms.Asserted, Routes: map[string]comms.Transport{}}
	if p.Native != nil {
		o.Trust = comms.Verified
	}
	if o.Self, err = comms.AddressOf(call.Actor, o.Trust); err != nil {
		return o, err
	}
	topology, err := p.topology()
	if err != nil {
		return o, err
	}
	o.Site = topology.Site
	opened := map[string]comms.Transport{}
	for key, route := range topology.Comms {
		dir := p.dirOf(route, o.Site)
		if opened[dir] == nil {
			if opened[dir], err = p.transport(call, route, o.Site, o.Self); err != nil {
				return o, err
			}
		}
		o.Routes[key] = opened[dir]
		for _, text := range route.Peers {
			peer, ok := comms.ParseAddress(text)
			if !ok {
				return o, envelope.Invalid.New("topology.invalid", "%s: comms.%s.peers holds %.80q, which is not seat or seat@site", topology.Path, key, text)
			}
			o.Declared = append(o.Declared, peer.Within(o.Site))
		}
	}
	return o, nil
}

// Flush passes on what is queued on the routes of one kind, on behalf of no seat. A
// broken configuration is left for the next call to report.
func (p Post) Flush(ctx context.Context, kind string) {
	topology, _ := p.topology()
	for _, route := range topology.Comms {
		if route.Kind != kind {
			continue
		}
		if t, err := p.transport(capability.Current(ctx), route, topology.Site, ""); err == nil {
			t.Flush(ctx)
		}
	}
}

// Herald returns what tells started seats of the messages in mail.
func (p Post) Herald(mail comms.Mailbox) *tmux.Herald {
	host := p.Resolver.Host
	return tmux.NewHerald(tmux.Transport{
		Store: mailbox.Store{Dir: filepath.Join(p.Dir, "notices")}, Server: tmux.Server{Environ: host.Environ}, Terminals: p.Terminals,
		Prompts: func() ([]tmux.Prompt, error) { return tmux.LoadPrompts(host) },
	}, mail)
}

// IsNative reports whether this site's messages are in mosaicd's own store.
func (p Post) IsNative() bool {
	topology, err := p.topology()
	return err == nil && topology.Comms[registry.LocalRoute].Kind == registry.Native
}

// topology returns the topology with its local route filled in.
func (p Post) topology() (registry.Topology, error) {
	t, err := p.Resolver.Topology()
	if _, routed := t.Comms[registry.LocalRoute]; routed || err != nil {
		return t, err
	}
	if t.Comms == nil {
		t.Comms = map[string]registry.CommsRoute{}
	}
	t.Comms[registry.LocalRoute] = registry.CommsRoute{Kind: registry.Tmux}
	if p.Native != nil {
		t.Comms[registry.LocalRoute] = registry.CommsRoute{Kind: registry.Native}
	}
	return t, nil
}

// dirOf returns a route's mailbox. Routes that lead to the same place share one.
func (p Post) dirOf(route registry.CommsRoute, site string) string {
	if route.URL == "" {
		return filepath.Join(p.Dir, route.Kind)
	}
	place := strings.TrimPrefix(envelope.Digest(route.URL+"\n"+route.Room+"\n"+site), "sha256:")
	return filepath.Join(p.Dir, route.Kind+"-"+place[:12])
}

func (p Post) transport(call *capability.Invocation, route registry.CommsRoute, site string, self comms.Address) (comms.Transport, error) {
	host, store := p.Resolver.Host, mailbox.Store{Dir: p.dirOf(route, site)}
	switch route.Kind {
	case registry.Tmux:
		reg, err := p.Resolver.Registry()
		call.Add(reg.Warnings...)
		prompts := sync.OnceValues(func() ([]tmux.Prompt, error) { return tmux.LoadPrompts(host) })
		t := &tmux.Transport{Store: store, Server: tmux.Server{Socket: reg.FleetSocket.Value, Environ: host.Environ}, Prompts: prompts, Terminals: p.Terminals}
		if p.Native != nil {
			t.Paneless = []comms.Address{comms.Operator}
		}
		return t, err
	case registry.FleetComms:
		return &fleetcomms.Transport{Store: store, URL: route.URL, Site: site, Self: self, Environ: host.Environ}, nil
	case registry.Matrix:
		token := func(ctx context.Context) (redact.Secret, error) {
			return call.Credential(ctx, capability.Endpoint{Name: "matrix", URL: route.URL})
		}
		return &matrix.Transport{Store: store, HTTP: p.HTTP, URL: route.URL, Room: route.Room, Site: site, Self: self, Token: token}, nil
	}
	if p.Native == nil {
		return nil, envelope.Unavailable.New("mode.needs_broker",
			"the native transport needs a broker's store; start one with `mosaicd serve --state DIR` and run `mosaic connect DIR`, or choose another comms.local")
	}
	return p.Native(self), nil
}
