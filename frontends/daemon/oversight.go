package daemon

import (
	"context"
	"strings"
	"sync"

	"github.com/mosaicstack/mosaic/adapter/gitea"
	"github.com/mosaicstack/mosaic/adapter/home"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/operation"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/policy"
)

// oversightPorts serves what operators see of the whole fleet, and the daemon's own forges.
func (d *Daemon) oversightPorts() capability.Ports {
	own := home.Home{Resolver: d.shared.Resolver, Connect: func(url string, token redact.Secret) home.Prober {
		return gitea.New(d.shared.HTTP, url, token)
	}}
	var editing sync.Mutex
	enrol := func(ctx context.Context, in setup.InitInput) error {
		editing.Lock()
		defer editing.Unlock()
		return own.Enrol(ctx, in)
	}
	return capability.Ports{
		capability.Supply(d.trail),
		capability.Supply(operation.Fleet{Uncertain: d.ledger.Uncertain, As: d.asOwner}),
		capability.Supply(setup.Forges{Resolver: d.shared.Resolver, Vault: d.secrets, Enrol: enrol}),
	}
}

// asOwner returns an Invoker for the owner of a ledger entry, with the rights that it has now.
func (d *Daemon) asOwner(owner string) capability.Invoker {
	kind, name, _ := strings.Cut(owner, ":")
	actor := policy.Actor{Kind: policy.Kind(kind), Name: name}
	if actor.Kind == policy.User {
		actor.Lane = policy.AdminRole // onBehalfOf lowers it to the user's own
	}
	return d.onBehalfOf(actor)
}
