package home

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// startPatience is how long a mosaicd that was just started may take to answer.
const startPatience = 20 * time.Second

// UseBroker implements setup.Home.
func (h Home) UseBroker(ctx context.Context, in setup.ConnectInput) (setup.Connected, error) {
	socket, err := h.socketOf(in)
	if err != nil {
		return setup.Connected{}, err
	}
	want := registry.BrokerEndpoint{Socket: socket}
	topology, err := h.Resolver.Topology()
	if err != nil {
		return setup.Connected{}, err
	}
	changes, err := topology.CheckSwitch(want, in.Force)
	if err != nil {
		return setup.Connected{}, err
	}
	actor, err := h.awaitBroker(ctx, socket)
	done := setup.Connected{Actor: actor.String(), Socket: socket, TopologyPath: topology.Path}
	if err != nil || !changes {
		return done, err
	}
	done.TopologyPath = h.Resolver.Host.UserTopologyPath()
	text, err := h.Resolver.WithBroker(want)
	if err != nil {
		return done, err
	}
	if err := write(done.TopologyPath, text); err != nil {
		return done, envelope.Failed.New("file.unwritable", "cannot write the topology: %w", err)
	}
	return done, nil
}

func (h Home) socketOf(in setup.ConnectInput) (socket string, err error) {
	state, err := filepath.Abs(in.State)
	if strings.HasPrefix(in.State, "~/") {
		state, err = h.Resolver.Host.Expand(in.State)
	}
	if err != nil {
		return "", capability.Field{Name: "state"}.Invalid(err.Error())
	}
	if in.Seat != "" {
		return registry.SeatSocket(state, in.Seat), nil
	}
	return registry.OperatorSocket(state), nil
}

// awaitBroker returns who the mosaicd at a socket takes the caller for.
func (h Home) awaitBroker(ctx context.Context, socket string) (policy.Actor, error) {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	for broker := h.Broker(socket); ; {
		res, err := identity.Whoami.Call(ctx, broker, capability.None{})
		if res.Status != envelope.Unavailable {
			return res.Data, err
		}
		capability.Current(ctx).Progress("waiting for mosaicd at %s", socket)
		if !capability.Pause(ctx, 50*time.Millisecond) {
			return res.Data, envelope.Unavailable.New("broker.unreachable",
				"no mosaicd answers you at %s, so nothing was changed; check that `mosaicd serve` runs with this --state, and that you may use the socket", socket).Retry()
		}
	}
}
