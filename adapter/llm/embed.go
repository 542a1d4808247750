package llm

import (
	"context"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// Embed pads a shorter vector with zeros, which changes no angle between two.
func (c openAIClient) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	service := openai.NewEmbeddingService(c.options...)
	params := openai.EmbeddingNewParams{Model: name, Dimensions: openai.Int(model.Dimensions), Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts}}
	reply, err := service.New(ctx, params)
	if err != nil && envelope.CodeOf(c.verdict(ctx, err)) == model.CodeRefused { // a model with one fixed length may not be told any
		params.Dimensions = param.Opt[int64]{}
		reply, err = service.New(ctx, params)
	}
	if err != nil {
		return nil, c.verdict(ctx, err)
	}
	vectors := make([][]float32, len(texts))
	for _, e := range reply.Data {
		if e.Index >= 0 && e.Index < int64(len(texts)) && len(e.Embedding) > 0 && len(e.Embedding) <= model.Dimensions {
			vectors[e.Index] = make([]float32, model.Dimensions)
			for i, x := range e.Embedding {
				vectors[e.Index][i] = float32(x)
			}
		}
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return v == nil }) {
		return nil, envelope.Unavailable.New("provider.wrong_shape", "the model %s did not give up to %d dimensions for each text; choose another with --embedding-model", name, model.Dimensions)
	}
	return vectors, nil
}
