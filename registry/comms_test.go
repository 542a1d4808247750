package registry_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

func TestCommsRoutes(t *testing.T) {
	for settings, wantField := range map[string]string{
		`"comms": {"local": {"kind": "tmux"}}`: "",
		`"site": "a", "comms": {"remote": {"kind": "fleet-comms", "url": "git@example.test:acme/comms.git"}}`:         "",
		`"site": "a", "comms": {"@b": {"kind": "fleet-comms", "url": "~/comms.git", "peers": ["fred@b"]}}`:            "",
		`"site": "a", "comms": {"remote": {"kind": "matrix", "url": "https://example.test", "room": "#f:example"}}`:   "",
		`"comms": {"remote": {"kind": "fleet-comms", "url": "/srv/comms.git"}}`:                                       "site",
		`"comms": {"local": {"kind": "screen"}}`:                                                                      "comms.local.kind",
		`"comms": {"local": {"kind": "tmux", "url": "/tmp/socket"}}`:                                                  "comms.local.url",
		`"site": "a", "comms": {"remotes": {"kind": "fleet-comms", "url": "/srv/comms.git"}}`:                         "comms.remotes",
		`"site": "a", "comms": {"@a": {"kind": "fleet-comms", "url": "/srv/comms.git"}}`:                              "comms.@a",
		`"site": "a", "comms": {"remote": {"kind": "native"}}`:                                                        "comms.remote.kind",
		`"site": "a", "comms": {"remote": {"kind": "matrix", "url": "https://example.test"}}`:                         "comms.remote.room",
		`"site": "a", "comms": {"remote": {"kind": "fleet-comms", "url": "comms.git"}}`:                               "comms.remote.url",
		`"site": "a", "comms": {"remote": {"kind": "fleet-comms", "url": "ext::helper"}}`:                             "comms.remote.url",
		`"site": "a", "comms": {"remote": {"kind": "fleet-comms", "url": "https://me:hunter2@example.test/com.git"}}`: "comms.remote.url",
	} {
		file := &fstest.MapFile{Data: []byte(`{"schemaVersion": 1, "mode": "local", ` + settings + `}`)}
		_, err := registry.NewResolver(registry.Host{Home: "/home", FS: fstest.MapFS{"home/.config/mosaic/topology.json": file}}).Topology()
		if (err == nil) != (wantField == "") || err != nil && (envelope.Classify(err, "").Field != wantField || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s: want a problem at %q, got %v", settings, wantField, err)
		}
	}
}
