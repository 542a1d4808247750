package registry

import (
	"maps"
	"slices"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// Mode says whether calls run in the caller's process or in mosaicd.
type Mode string

// The modes.
const (
	Local  Mode = "local"
	Broker Mode = "broker"
)

// Topology holds what schema v1 has no key for. Unlike the registry it refuses
// unknown keys, since a misspelt one could silently select local mode.
type Topology struct {
	SchemaVersion int            `json:"schemaVersion"`
	Mode          Mode           `json:"mode"`
	Broker        BrokerEndpoint `json:"broker,omitzero"`
	Site          string         `json:"site,omitzero"`
	// CI gives the CI server of each forge instance that does not use its own.
	CI map[string]Route `json:"ci,omitzero"`
	// Comms gives the transport for each class of address.
	Comms map[string]CommsRoute `json:"comms,omitzero"`
	// Path is the file that was read, or "" if there is none.
	Path string `json:"-"`
}

// Route names a kind of adapter and where it connects.
type Route struct {
	Kind string `json:"kind"`
	URL  string `json:"url,omitzero"`
}

// Topology reads the system's topology file or, only if that is absent, the user's.
// With neither, the mode is local.
func (r *Resolver) Topology() (Topology, error) {
	if err := r.Host.CheckHome(); err != nil {
		return Topology{}, err
	}
	for _, path := range []string{SystemTopologyPath, r.Host.UserTopologyPath()} {
		data, found, err := r.Host.ReadFile(path)
		if err != nil {
			return Topology{}, err
		}
		if found {
			return r.parseTopology(path, data)
		}
	}
	return Topology{SchemaVersion: 1, Mode: Local}, nil
}

func (r *Resolver) parseTopology(path string, data []byte) (Topology, error) {
	t := Topology{Path: path}
	if err := textfile.JSON(data, &t); err != nil {
		return Topology{}, envelope.Invalid.New("topology.invalid", "%s: %w", path, err)
	}
	var problems []error
	check := func(ok bool, key, rule string) {
		if !ok {
			problems = append(problems, envelope.Invalid.New("topology.invalid", "%s: %s %s", path, key, rule).At(key))
		}
	}
	check(t.SchemaVersion == 1, "schemaVersion", "must be 1")
	check(t.Mode == Local || t.Mode == Broker, "mode", `must be "local" or "broker"`)
	check(t.Site == "" || ValidInstanceName(t.Site), "site", "must be "+InstanceNameRule)
	if t.Mode == Broker {
		r.Host.checkBroker(&t.Broker, check)
	}
	for _, name := range slices.Sorted(maps.Keys(t.CI)) {
		check(t.CI[name].Kind != "", "ci."+name+".kind", "is required")
	}
	r.Host.checkComms(t, check)
	if err := envelope.Join(problems...); err != nil {
		return Topology{}, err
	}
	return t, nil
}
