//go:build e2e

// The SDKs take minutes to compile under the race detector, so `make e2e` runs these tests.

package llm_test

import (
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/llm"
	"github.com/mosaicstack/mosaic/adapter/llm/llmtest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/redact"
)

func connect(t *testing.T, wire model.Wire, script modeltest.Script, key redact.Secret) model.Client {
	server := llmtest.Start(script)
	t.Cleanup(server.Close)
	url := server.URL + map[model.Wire]string{model.OpenAI: "/v1"}[wire]
	return llm.Connector(server.Client())(model.Provider{ID: "p", Wire: wire, URL: url}, key)
}

func TestContract(t *testing.T) {
	for _, wire := range []model.Wire{model.Anthropic, model.OpenAI} {
		t.Run(string(wire), func(t *testing.T) {
			modeltest.Run(t, func(t *testing.T, script modeltest.Script) model.Client { return connect(t, wire, script, llmtest.Key) })
		})
	}
}

func TestNoKeyComesFromTheEnvironment(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"} {
		t.Setenv(name, llmtest.Key)
	}
	for _, wire := range []model.Wire{model.Anthropic, model.OpenAI} {
		_, err := connect(t, wire, modeltest.Echo, "wrong").Models(t.Context())
		is.New(t).Equal(envelope.CodeOf(err), "credential.rejected")
	}
}

func TestEmbeddingsKeepTheirOrder(t *testing.T) {
	vectors, err := connect(t, model.OpenAI, modeltest.Echo, llmtest.Key).Embed(t.Context(), "m", []string{"one", "two"})
	is.New(t).NoErr(err)
	is.New(t).Equal(vectors, [][]float32{modeltest.Vector("one"), modeltest.Vector("two")})
}
