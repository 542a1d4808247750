// Package setup defines the capabilities that show, write and check the caller's own
// configuration. They run on the seat.
package setup

import (
	"context"
	"runtime"
	"runtime/debug"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Configuration is the resolved registry with the topology's mode.
type Configuration struct {
	Path string        `json:"path"`
	Mode registry.Mode `json:"mode"`
	// TopologyPath is null if there is no topology file.
	TopologyPath *string          `json:"topologyPath"`
	BrokerSocket string           `json:"brokerSocket,omitzero"`
	Values       []registry.Value `json:"values"`
}

func resolve(resolver *registry.Resolver) (Configuration, []envelope.Diagnostic, error) {
	reg, regErr := resolver.Registry()
	topology, err := resolver.Topology()
	c := Configuration{Path: resolver.Host.ConfigPath(), Mode: topology.Mode, BrokerSocket: topology.Broker.Socket, Values: reg.Values()}
	if topology.Path != "" {
		c.TopologyPath = &topology.Path
	}
	return c, reg.Warnings, envelope.Join(regErr, err)
}

// RegistryShow shows every setting with its source.
var RegistryShow = capability.Define(capability.Spec{
	ID: "registry.show", Summary: "Show each setting and where it comes from",
	Examples: []string{"mosaic registry show"},
	Effect:   capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(ctx context.Context, resolver *registry.Resolver, _ capability.None) (Configuration, error) {
	c, warnings, err := resolve(resolver)
	capability.Current(ctx).Add(warnings...)
	return c, err
})

// Validation is the answer of a check that passed.
type Validation struct {
	Path  string `json:"path"`
	Valid bool   `json:"valid"`
}

// RegistryValidate lints the configuration.
var RegistryValidate = capability.Define(capability.Spec{
	ID: "registry.validate", Summary: "Check config.json and the topology strictly",
	Description: "An unknown key, which other commands only warn about, is an error here.",
	Examples:    []string{"mosaic registry validate"},
	Effect:      capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(_ context.Context, resolver *registry.Resolver, _ capability.None) (Validation, error) {
	c, warnings, err := resolve(resolver)
	for _, warning := range warnings {
		err = envelope.Join(err, &envelope.Error{Status: envelope.Invalid, Diagnostic: warning})
	}
	return Validation{c.Path, err == nil}, err
})

// Build describes the running program.
type Build struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// version is set by the linker in a build from a checkout.
var version string

// ThisBuild describes the running program.
func ThisBuild() Build {
	b := Build{Version: version, Go: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok && b.Version == "" {
		b.Version = info.Main.Version
	}
	return b
}

// Version reports the running program's version.
var Version = capability.Define(capability.Spec{
	ID: "version", Summary: "Show mosaic's version",
	Examples: []string{"mosaic version"},
	Effect:   capability.Read, Place: capability.OnSeat, Access: policy.Anyone,
}, func(context.Context, capability.None, capability.None) (Build, error) { return ThisBuild(), nil })

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"registry": "Show and check the configuration", "admin forge": "Connect mosaicd to forges"},
	Capabilities: []capability.Entry{RegistryShow, RegistryValidate, Version, Init, Connect, Doctor, ForgeAdd, ForgeList},
}
