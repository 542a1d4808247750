package mosaic

import (
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Option adjusts a Client. None changes the mode, which the topology alone decides.
type Option func(*settings)

type settings struct {
	host    registry.Host
	dir     string
	actor   *envelope.ActorHint
	entries []capability.Entry
	ports   capability.Ports
	policy  policy.Document
}

// WithHost replaces the process's home, environment and file system.
func WithHost(host registry.Host) Option { return func(s *settings) { s.host = host } }

// WithDir sets the folder from which a repository is inferred. The default is the
// working directory.
func WithDir(dir string) Option { return func(s *settings) { s.dir = dir } }

// WithActor replaces MOSAIC_SEAT and MOSAIC_LANE. mosaicd ignores both.
func WithActor(seat, lane string) Option {
	return func(s *settings) { s.actor = &envelope.ActorHint{Seat: seat, Lane: lane} }
}

// WithCapabilities adds to the catalog. In local mode they need WithGrants too.
func WithCapabilities(entries ...capability.Entry) Option {
	return func(s *settings) { s.entries = append(s.entries, entries...) }
}

// WithPorts adds providers for calls that run in this process. They win over mosaic's own.
func WithPorts(providers ...capability.Provider) Option {
	return func(s *settings) { s.ports = append(s.ports, providers...) }
}

// WithGrants adds to the policy of calls that run in this process.
func WithGrants(rules ...policy.Rule) Option {
	return func(s *settings) { s.policy.Grants = append(s.policy.Grants, rules...) }
}

// WithDenies narrows the policy of calls that run in this process.
func WithDenies(rules ...policy.Rule) Option {
	return func(s *settings) { s.policy.Denies = append(s.policy.Denies, rules...) }
}
