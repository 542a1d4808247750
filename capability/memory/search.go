package memory

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// The ways in which a search is made.
const (
	ByMeaning = "meaning"
	ByText    = "text"
)

// SearchInput is a question.
type SearchInput struct {
	Limit int                `json:"limit" role:"argument" default:"10" validate:"min=1,max=100" help:"Most items to return"`
	Query capability.Private `json:"query" role:"input" validate:"required,max=4000" help:"What you are looking for"`
}

// Found is a search's result.
type Found struct {
	// Method is "meaning" or "text".
	Method string    `json:"method"`
	Items  []Insight `json:"items"`
}

// InsightSearch finds insights.
var InsightSearch = capability.Define(func() capability.Spec {
	s := reading("memory.insight.search", "POST /api/memory/search", "Find your insights by meaning, or by their words", " --input -")
	s.Description = "Without an embedding provider, it finds those that hold every word, or failing that any, newest first."
	s.Credential, s.Timeout = capability.ServiceCredential, 2*time.Minute
	return s
}(), func(ctx context.Context, d Desk, in SearchInput) (Found, error) {
	client, err := d.Providers.Embedder(ctx)
	if client != nil && err == nil {
		var items []Insight
		if items, err = d.byMeaning(ctx, client, in); err == nil {
			return Found{ByMeaning, items}, nil
		}
	}
	if err != nil {
		capability.Current(ctx).Note("memory.by_text", "this search is by text: %s", envelope.Classify(err, envelope.Unavailable).Message)
	}
	words := capability.WordsOf(string(in.Query))
	if len(words.List) == 0 {
		return Found{Method: ByText}, nil
	}
	if words.Cut {
		capability.Current(ctx).Note("memory.long_query", "only the query's first %d words were searched for; put what matters first", capability.MaxWords)
	}
	items, err := d.Store.Insights(ctx, owner(ctx), words, in.Limit)
	if words.Any = true; len(items) == 0 && err == nil {
		items, err = d.Store.Insights(ctx, owner(ctx), words, in.Limit)
	}
	return Found{ByText, items}, err
})

func (d Desk) byMeaning(ctx context.Context, client model.Client, in SearchInput) ([]Insight, error) {
	whole, err := d.catchUp(ctx, client, 30)
	if err != nil {
		return nil, err
	}
	if !whole {
		capability.Current(ctx).Note("memory.incomplete", "some of your older insights are not embedded yet, and were not searched; search again")
	}
	vectors, err := client.Embed(ctx, d.Model, []string{string(in.Query)})
	if err != nil {
		return nil, err
	}
	return d.Store.Nearest(ctx, owner(ctx), Embedding{d.Model, vectors[0]}, in.Limit)
}
