package registry_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

// A topology is refused, or else it names its mode and, for a broker, the way there.
func FuzzTopology(f *testing.F) {
	f.Add(`{"schemaVersion": 1, "mode": "broker", "broker": {"socket": "~/a.sock"}}`)
	f.Add(`{"schemaVersion": 1, "mode": "local", "site": "a", "comms": {"remote": {"kind": "fleet-comms", "url": "git@example.test:a/b.git"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		host := registry.Host{Home: "/home", FS: fstest.MapFS{"etc/mosaic/topology.json": {Data: []byte(text)}}}
		switch got, err := registry.NewResolver(host).Topology(); {
		case err != nil && envelope.StatusOf(err) != envelope.Invalid:
			t.Fatalf("unclassified: %v", err)
		case err == nil && got.Mode != "local" && (got.Mode != "broker" || !strings.HasPrefix(got.Broker.Socket, "/") && got.Broker.URL == ""):
			t.Fatalf("%q gives %+v", text, got)
		}
	})
}
