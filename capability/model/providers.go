package model

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/macp"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
	"github.com/mosaicstack/mosaic/capability/suggest"
	"github.com/mosaicstack/mosaic/registry"
)

// Wire is the protocol that a provider speaks.
type Wire string

// The wires. A provider whose name starts with "anthropic" speaks the first.
const (
	Anthropic Wire = "anthropic"
	OpenAI    Wire = "openai"
)

// official holds the URL of each provider whose key the MACP resolver can find.
var official = map[string]string{"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1", "zai": "https://api.z.ai/api/paas/v4"}

// Provider is a source of models for which mosaicd has a key.
type Provider struct {
	ID   string `json:"id" view:"column"`
	Wire Wire   `json:"wire" view:"column"`
	URL  string `json:"url" view:"flex"`

	// key is set if the MACP resolver found it, and empty for a stored secret.
	key redact.Secret
}

// Providers finds the providers: each stored secret model-<id>, and then the keys of the
// daemon's own user. Use one for the daemon's life.
type Providers struct {
	Vault secret.Vault
	Host  registry.Host
	// Connect is nil in a daemon that was built without model clients.
	Connect Connector

	listings sync.Map // a listing for each provider's URL and id
}

func newProvider(id, url string, key redact.Secret) Provider {
	if strings.HasPrefix(id, string(Anthropic)) {
		return Provider{id, Anthropic, url, key}
	}
	return Provider{id, OpenAI, url, key}
}

// All returns the providers, sorted by id.
func (p *Providers) All(ctx context.Context) (all []Provider) {
	urls, keys := egress.APIs(p.Vault, ""), map[string]redact.Secret{}
	for id, url := range official {
		if urls[id] != "" {
			continue
		}
		found, _, err := macp.ResolveCredential(p.Host, id, macp.TaskCredentials{})
		if err == nil {
			urls[id], keys[id] = url, found.Key
		} else if envelope.CodeOf(err) != "credential.missing" {
			capability.Current(ctx).Note("provider.unreadable", "mosaicd cannot read its key for %s; an operator can run `mosaic credential check %[1]s` as its user", id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(urls)) {
		all = append(all, newProvider(id, urls[id], keys[id]))
	}
	return all
}

// Find returns the provider with an id, or the first if that is empty.
func (p *Providers) Find(ctx context.Context, id string) (Provider, error) {
	var ids []string
	for _, provider := range p.All(ctx) {
		if id == "" || strings.EqualFold(id, provider.ID) {
			return provider, nil
		}
		ids = append(ids, provider.ID)
	}
	if ids == nil {
		return Provider{}, envelope.Unavailable.New("model.no_provider", "there is no model provider yet; an admin can add one in Settings, "+
			"or with `mosaic secret provider set model-anthropic --url %s --input -`", official["anthropic"])
	}
	return Provider{}, envelope.Failed.New("provider.not_found", "there is no provider %.40q; %s", id, suggest.Hint(id, ids)).At("provider")
}

// Open returns a provider's client for the running call.
func (p *Providers) Open(ctx context.Context, provider Provider) (Client, error) {
	return p.open(ctx, provider, egress.SecretPrefix+provider.ID)
}

func (p *Providers) open(ctx context.Context, provider Provider, secretName string) (_ Client, err error) {
	if p.Connect == nil {
		return nil, envelope.Unavailable.New("adapter.missing", "this mosaicd was built without model clients; set daemon.Config.Models")
	}
	call, key := capability.Current(ctx), provider.key
	if call.Masker.Add(key); key == "" {
		key, err = call.Credential(ctx, capability.Endpoint{Name: secretName, URL: provider.URL})
	}
	return p.Connect(provider, key), err
}

// embeddings names the secret of the server that makes embeddings. No chat provider is
// used for them unasked, since every insight is sent there.
const embeddings = "embeddings"

// Embedder returns the client for embeddings, or nil if there is none.
func (p *Providers) Embedder(ctx context.Context) (Client, error) {
	for _, s := range p.Vault.All() {
		if s.Name == embeddings && s.Seat == nil {
			return p.open(ctx, newProvider(embeddings, s.URL, ""), embeddings)
		}
	}
	return nil, nil //nolint:nilnil // having none is no error
}

type listing struct {
	mu     sync.Mutex
	models []Model
	until  time.Time
}

// Models returns a provider's models. It asks again after five minutes.
func (p *Providers) Models(ctx context.Context, provider Provider) ([]Model, error) {
	stored, _ := p.listings.LoadOrStore(provider.ID+" "+provider.URL, new(listing))
	l := stored.(*listing)
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().Before(l.until) {
		return l.models, nil
	}
	models, err := p.ask(ctx, provider)
	if err == nil {
		l.models, l.until = models, time.Now().Add(5*time.Minute)
	}
	return models, err
}

func (p *Providers) ask(ctx context.Context, provider Provider) ([]Model, error) {
	client, err := p.Open(ctx, provider)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	return client.Models(ctx)
}

// Choose returns the model with an id, or the provider's first if that is empty. A model
// that the provider does not list is tried all the same: lists are often incomplete.
func (p *Providers) Choose(ctx context.Context, provider Provider, id string) (Model, error) {
	models, err := p.Models(ctx, provider)
	if i := slices.IndexFunc(models, func(m Model) bool { return id == "" || m.ID == id }); i >= 0 {
		return models[i], nil
	}
	if id != "" {
		return Model{Provider: provider.ID, ID: id}, nil
	}
	return Model{}, envelope.Join(err, envelope.Unavailable.New("model.none", "%s lists no model; name one with --model", provider.ID))
}
