package registry

import (
	"slices"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// SchemaMarker is the only value that $schema may have.
const SchemaMarker = "mosaic-config-v1"

// Source says where a value came from.
type Source string

// The sources, in order of precedence.
const (
	FromOverride Source = "override"
	FromRegistry Source = "registry"
	FromDefault  Source = "framework-default"
)

// Value is a resolved setting with its provenance. An empty Value field means that
// the setting is unset and has no default.
type Value struct {
	Key           string `json:"key" view:"column"`
	Value         string `json:"value" view:"flex"`
	Source        Source `json:"source" view:"column"`
	SchemaVersion int    `json:"schemaVersion"`
}

// Instance is a named Gitea server.
type Instance struct {
	Name string
	URL  Value
	// FileURL is the URL in config.json, which an override may have replaced.
	FileURL string
}

// CredentialName returns the name of the instance's credential, such as "gitea-home".
func (i Instance) CredentialName() string { return "gitea-" + i.Name }

// Overridden reports whether only an override, and not config.json, names the origin.
func (i Instance) Overridden() bool { return Origin(i.URL.Value) != Origin(i.FileURL) }

// Registry is the resolved content of config.json and its overrides.
type Registry struct {
	BrainHome              Value
	FleetSocket            Value
	PiAgentDir             Value
	ClaudeConfigDir        Value
	ClaudeSecureStorageDir Value
	// Gitea holds the instances, sorted by name.
	Gitea []Instance
	// Warnings names each unknown key that was ignored.
	Warnings []envelope.Diagnostic
}

// Values returns every setting that has a value.
func (r Registry) Values() []Value {
	var values []Value
	for _, s := range settings {
		if v := *s.in(&r); v.Value != "" {
			values = append(values, v)
		}
	}
	for _, instance := range r.Gitea {
		values = append(values, instance.URL)
	}
	return values
}

// Instance returns the Gitea instance with the given name. An empty name selects
// the only instance, and is an error if there are several.
func (r Registry) Instance(name string) (Instance, error) {
	names := make([]string, len(r.Gitea))
	for i, instance := range r.Gitea {
		names[i] = instance.Name
	}
	var problem *envelope.Error
	switch i := slices.Index(names, name); {
	case i >= 0:
		return r.Gitea[i], nil
	case name == "" && len(names) == 1:
		return r.Gitea[0], nil
	case len(names) == 0:
		problem = envelope.Invalid.New("instance.unknown", "no Gitea instance is registered; add one with `mosaic init`, or behind a broker pass --instance and --repo")
	case name == "":
		problem = envelope.Invalid.New("instance.ambiguous", "several instances are registered, so pass --instance; %s", suggest.Hint("", names))
	default:
		problem = envelope.Invalid.New("instance.unknown", "no instance is named %q; %s", name, suggest.Hint(name, names))
	}
	return Instance{}, problem.At("instance")
}
