package mosaictest

import (
	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/woodpecker/woodpeckertest"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/fault"
)

// Woodpecker is a mock CI server to seed, and the proxy through which calls reach it.
type Woodpecker struct {
	*woodpeckertest.Server
	Proxy *fault.Proxy
}

// UseWoodpecker makes a new mock the CI of the forge, in place of the forge's own.
func (h *Harness) UseWoodpecker() Woodpecker {
	h.t.Helper()
	server := woodpeckertest.Start(h.Repo.FullName)
	h.t.Cleanup(server.Close)
	w := Woodpecker{server, fault.NewProxy(server.URL)}
	h.t.Cleanup(w.Proxy.Close)
	h.proxies = append(h.proxies, w.Proxy)
	topology, err := registry.NewResolver(h.Host).Topology()
	h.must(err)
	topology.CI = map[string]registry.Route{Instance: {Kind: "woodpecker", URL: w.Proxy.URL}}
	text, err := json.Marshal(topology)
	h.must(err)
	h.WriteFile(h.Host.UserTopologyPath(), string(text))
	h.SetSecret("woodpecker-"+Instance, w.Proxy.URL, server.Token)
	return w
}
