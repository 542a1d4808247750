package fleetcomms_test

import (
	"path/filepath"
	"testing"

	"github.com/mosaicstack/mosaic/capability/comms/commstest"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
)

// newRemote returns an empty shared repository.
func newRemote(t *testing.T) string {
	remote := filepath.Join(t.TempDir(), "comms.git")
	mosaictest.New(t).Git("init", "--quiet", "--bare", remote)
	return remote
}

// newSite returns a site all of whose messages go through remote.
func newSite(t *testing.T, name, remote string, options ...mosaictest.Option) *mosaictest.Harness {
	h, route := mosaictest.New(t, options...), registry.CommsRoute{Kind: registry.FleetComms, URL: remote}
	h.Route(name, map[string]registry.CommsRoute{registry.LocalRoute: route, registry.RemoteRoute: route})
	return h
}

func TestContract(t *testing.T) {
	t.Parallel()
	commstest.Run(t, func(t *testing.T, _ []string) commstest.Fleet {
		remote := newRemote(t)
		return mosaictest.Fleet(newSite(t, "homelab", remote), newSite(t, "usc", remote))
	})
}
