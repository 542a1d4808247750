package home_test

import (
	"context"
	"os"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/setup"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func TestConnectChangesTheTopologyOnlyForABrokerThatAnswers(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	host := h.HostOf(policy.Implementer, policy.Implementer)
	state, path := string(h.Daemon.State), host.UserTopologyPath()
	const local = `{"schemaVersion": 1, "mode": "local", "site": "home"}`
	h.WriteFile(path, local)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = capability.WithProgress(ctx, func(envelope.Progress) error { cancel(); return nil }) // once it has begun to wait
	_, err := setup.Connect.Call(ctx, h, setup.ConnectInput{State: t.TempDir()})
	is.Equal(envelope.CodeOf(err), "broker.unreachable")
	text, _ := os.ReadFile(path)
	is.Equal(string(text), local)

	for range 2 { // the same again needs no --force
		res, err := setup.Connect.Call(t.Context(), h, setup.ConnectInput{State: state, Seat: policy.Implementer})
		is.NoErr(err)
		is.Equal(res.Data.Actor, "seat:implementer")
	}
	topology, err := registry.NewResolver(host).Topology()
	is.NoErr(err)
	is.True(topology.Mode == registry.Broker && topology.Site == "home")
	_, err = setup.Connect.Call(t.Context(), h, setup.ConnectInput{State: state})
	is.Equal(envelope.CodeOf(err), "topology.conflict")
}
