package memory

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// Insight is a note.
type Insight struct {
	ID       string `json:"id" view:"column"`
	Category string `json:"category" view:"column"`
	Content  string `json:"content" view:"flex"`
	// Similarity is the cosine of its angle to a query, in a search by meaning.
	Similarity float64   `json:"similarity,omitzero"`
	CreatedAt  time.Time `json:"createdAt" view:"column"`
}

// Embedding is a text's vector under one model. Those of two models cannot be compared.
type Embedding struct {
	Model  string
	Vector []float32
}

// Insights stores insights.
type Insights interface {
	AddInsight(ctx context.Context, owner string, insight Insight) error
	// Insights returns up to limit, newest first: with a query, those that hold its words.
	Insights(ctx context.Context, owner string, words capability.Words, limit int) ([]Insight, error)
	// Nearest returns up to limit of those with an embedding by that model, the closest first.
	Nearest(ctx context.Context, owner string, to Embedding, limit int) ([]Insight, error)
	// Unembedded returns up to limit of those that lack an embedding by a model.
	Unembedded(ctx context.Context, owner, model string, limit int) ([]Insight, error)
	// Embed stores embeddings, by their insights' ids.
	Embed(ctx context.Context, embeddings map[string]Embedding) error
	// DeleteInsight reports whether there was one.
	DeleteInsight(ctx context.Context, owner, id string) (bool, error)
}

// Desk is what the handlers need.
type Desk struct {
	Store     Insights
	Providers *model.Providers
	// Model names the model that makes embeddings.
	Model string
}

// batch is how many insights are embedded at a time.
const batch = 32

// catchUp embeds those of the caller's insights that came before the provider, or while
// it was down. It reports whether none is left.
func (d Desk) catchUp(ctx context.Context, client model.Client, batches int) (bool, error) {
	for range batches {
		waiting, err := d.Store.Unembedded(ctx, owner(ctx), d.Model, batch)
		if len(waiting) == 0 {
			return true, err
		}
		texts, embeddings := make([]string, len(waiting)), map[string]Embedding{}
		for i, insight := range waiting {
			texts[i] = insight.Content
		}
		vectors, err := client.Embed(ctx, d.Model, texts)
		if err != nil {
			return false, err
		}
		for i, insight := range waiting {
			embeddings[insight.ID] = Embedding{d.Model, vectors[i]}
		}
		if err := d.Store.Embed(ctx, embeddings); err != nil || len(waiting) < batch {
			return true, err
		}
	}
	return false, nil
}

// CreateInput is a new insight. Its limit keeps it within an embedding model's window.
type CreateInput struct {
	Category string             `json:"category" role:"argument" default:"general" validate:"max=64" help:"What sort of note it is"`
	Content  capability.Private `json:"content" role:"input" validate:"required,max=4000" help:"The note, of up to 4,000 characters"`
}

// Ref names an insight.
type Ref struct {
	ID string `json:"id" role:"target,positional" validate:"required,max=64" help:"The insight's id"`
}

// InsightCreate stores an insight.
var InsightCreate = capability.Define(func() capability.Spec {
	s := reading("memory.insight.create", "POST /api/memory/insights", "Remember something", " --category decision --input -")
	s.Effect, s.Credential = capability.BoundedMutation, capability.ServiceCredential
	return s
}(), func(ctx context.Context, d Desk, in CreateInput) (Ref, error) {
	insight := Insight{ID: envelope.NewID(), Category: in.Category, Content: string(in.Content), CreatedAt: time.Now().UTC().Truncate(time.Second)}
	if err := d.Store.AddInsight(ctx, owner(ctx), insight); err != nil {
		return Ref{}, err
	}
	client, err := d.Providers.Embedder(ctx)
	if client != nil && err == nil {
		_, err = d.catchUp(ctx, client, 1)
	}
	if err != nil {
		capability.Current(ctx).Note("memory.not_embedded", "it is stored, and will be embedded at your next search: %s", envelope.Classify(err, envelope.Unavailable).Message)
	}
	return Ref{insight.ID}, nil
})

// InsightList lists the caller's insights.
var InsightList = capability.Define(reading("memory.insight.list", "GET /api/memory/insights", "List your insights, newest first", ""),
	func(ctx context.Context, d Desk, in capability.Page) (capability.List[Insight], error) {
		found, err := d.Store.Insights(ctx, owner(ctx), capability.Words{}, in.Max()+1)
		return capability.Peeked(found, in), err
	})

// InsightDelete forgets an insight.
var InsightDelete = capability.Define(setting("memory.insight.delete", "DELETE /api/memory/insights/{id}", "Forget an insight", " 19b5c0e2a7f3d41c8e90ab12"),
	func(ctx context.Context, d Desk, in Ref) (Ref, error) {
		found, err := d.Store.DeleteInsight(ctx, owner(ctx), in.ID)
		if err == nil && !found {
			err = envelope.Failed.New("insight.not_found", "you have no such insight; see `mosaic memory insight list`").At("id")
		}
		return in, err
	})
