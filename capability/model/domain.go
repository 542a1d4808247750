package model

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"agent": "See what the gateway's agent can use", "agent provider": "See the model providers", "agent model": "See the models"},
	Capabilities: []capability.Entry{ProviderList, ProviderTest, ModelList},
}

func asking(id, route, summary, example string) capability.Spec {
	return capability.Spec{
		ID: id, Route: route, Summary: summary, Examples: []string{example},
		Effect: capability.Read, Access: policy.Users, Credential: capability.ServiceCredential,
	}
}

// Offer is a provider with its models.
type Offer struct {
	Provider
	Models []Model `json:"models"`
	// Problem says why it could not be asked.
	Problem string `json:"problem,omitzero" view:"flex"`
}

// offers asks every provider at once. One that fails harms no other.
func (p *Providers) offers(ctx context.Context) []Offer {
	offers, _ := capability.Each(p.All(ctx), func(provider Provider) (Offer, error) {
		models, err := p.Models(ctx, provider)
		if err != nil {
			return Offer{Provider: provider, Problem: envelope.Classify(err, envelope.Unavailable).Message}, nil
		}
		return Offer{Provider: provider, Models: models}, nil
	})
	return offers
}

// ProviderList lists the providers.
var ProviderList = capability.Define(asking("agent.provider.list", "GET /api/agent/providers", "List the model providers and their models", "mosaic agent provider list"),
	func(ctx context.Context, p *Providers, _ capability.None) (capability.List[Offer], error) {
		return capability.Paged(p.offers(ctx), capability.Everything), nil
	})

// ModelList lists the models.
var ModelList = capability.Define(asking("agent.model.list", "GET /api/agent/providers/models", "List the models that you can chat with", "mosaic agent model list"),
	func(ctx context.Context, p *Providers, _ capability.None) (capability.List[Model], error) {
		var models []Model
		for _, offer := range p.offers(ctx) {
			if models = append(models, offer.Models...); offer.Problem != "" {
				capability.Current(ctx).Note("provider.unavailable", "the models of %s are missing: %s", offer.ID, offer.Problem)
			}
		}
		return capability.Paged(models, capability.Everything), nil
	})

// TestInput names a provider.
type TestInput struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=64" help:"The provider's id"`
}

// Tested says that a provider took the key.
type Tested struct {
	Provider   string `json:"provider"`
	Models     int    `json:"models"`
	DurationMs int64  `json:"durationMs"`
}

// ProviderTest asks a provider for its models, past the cache.
var ProviderTest = capability.Define(asking("agent.provider.test", "POST /api/agent/providers/{id}/test", "Check that a provider answers and takes its key", "mosaic agent provider test anthropic"),
	func(ctx context.Context, p *Providers, in TestInput) (Tested, error) {
		provider, err := p.Find(ctx, in.ID)
		if err != nil {
			return Tested{}, err
		}
		started := time.Now()
		models, err := p.ask(ctx, provider)
		return Tested{provider.ID, len(models), time.Since(started).Milliseconds()}, err
	})
