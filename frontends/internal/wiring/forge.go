package wiring

import (
	"context"
	"maps"
	"slices"

	"github.com/mosaicstack/mosaic/adapter/gitea"
	"github.com/mosaicstack/mosaic/adapter/woodpecker"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/ci"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

func (s Shared) forgePorts() capability.Ports {
	return capability.Ports{capability.Provide(s.openGitea), capability.Provide(s.openCI), capability.Provide(openServices)}
}

// openGitea connects to the instance in the target, which is the one that policy saw.
func (s Shared) openGitea(ctx context.Context, call *capability.Invocation) (*gitea.Client, error) {
	reg, err := s.Resolver.Registry()
	if err != nil {
		return nil, err
	}
	call.Add(reg.Warnings...)
	instance, err := reg.Instance(call.TargetText("instance"))
	if err != nil {
		return nil, err
	}
	token, err := call.Credential(ctx, capability.Endpoint{Name: instance.CredentialName(), URL: instance.URL.Value, Overridden: instance.Overridden()})
	if err != nil {
		return nil, err
	}
	return gitea.New(s.httpFor(ctx, call, instance.URL.Value), instance.URL.Value, token), nil
}

// httpFor lets a mutation, which reads before it writes, connect for the write meanwhile.
func (s Shared) httpFor(ctx context.Context, call *capability.Invocation, url string) *httpx.Client {
	if !call.Spec.Mutates() {
		return s.HTTP
	}
	return s.HTTP.Ahead(ctx, url)
}

// openCI connects to the CI that the topology gives the instance, or else to the forge's own.
func (s Shared) openCI(ctx context.Context, call *capability.Invocation) (ci.Provider, error) {
	topology, err := s.Resolver.Topology()
	if err != nil {
		return nil, err
	}
	instance := call.TargetText("instance")
	if err := s.checkRouteName(topology, instance); err != nil {
		return nil, err
	}
	switch route := topology.CI[instance]; route.Kind {
	case "", "gitea-actions":
		forge, err := s.openGitea(ctx, call)
		if err != nil {
			return nil, err
		}
		return forge.Actions(), nil
	case "woodpecker":
		url, err := registry.ParseURL(route.URL)
		if err != nil {
			return nil, envelope.Invalid.New("topology.invalid", "%s: ci.%s.url %w", topology.Path, instance, err)
		}
		token, err := call.Credential(ctx, capability.Endpoint{Name: "woodpecker-" + instance, URL: url})
		if err != nil {
			return nil, err
		}
		return woodpecker.New(s.httpFor(ctx, call, url), url, token), nil
	}
	return nil, envelope.Invalid.New("topology.invalid", `%s: ci.%s.kind must be "woodpecker" or "gitea-actions"`, topology.Path, instance)
}

// checkRouteName refuses a route whose name is a near miss of the instance's. The forge's own CI
// would answer in its place, and show no runs.
func (s Shared) checkRouteName(topology registry.Topology, instance string) error {
	if _, routed := topology.CI[instance]; routed {
		return nil
	}
	for _, name := range suggest.Near(instance, slices.Collect(maps.Keys(topology.CI))) {
		known, err := s.Resolver.Registry()
		if err == nil && !slices.ContainsFunc(known.Gitea, func(i registry.Instance) bool { return i.Name == name }) {
			return envelope.Invalid.New("topology.invalid", `%s: ci.%s names no instance; correct it to %q, or give that a route of the kind "gitea-actions"`, topology.Path, name, instance)
		}
	}
	return nil
}

// openServices asks for each port by its interface, so that a user's own can replace either.
func openServices(ctx context.Context, call *capability.Invocation) (s ci.Services, err error) {
	if s.Forge, err = capability.Open[git.Forge](ctx, call); err == nil {
		s.CI, err = capability.Open[ci.Provider](ctx, call)
	}
	return s, err
}
