package llm

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// notForChat holds parts of the names of models that do something else.
var notForChat = strings.Fields("embed tts whisper dall-e moderation image audio realtime transcribe sora davinci babbage codex search")

type openAIClient struct {
	id      string
	options []option.RequestOption
}

func newOpenAI(client *http.Client, provider model.Provider, key redact.Secret) openAIClient {
	return openAIClient{provider.ID, []option.RequestOption{option.WithHTTPClient(client), option.WithBaseURL(provider.URL), option.WithAPIKey(key.Reveal())}}
}

func (c openAIClient) verdict(ctx context.Context, err error) error {
	if refused, ok := errors.AsType[*openai.Error](err); ok {
		return refusal(c.id, refused.StatusCode, refused.Message)
	}
	return noReply(ctx, c.id)
}

func (c openAIClient) Models(ctx context.Context) (models []model.Model, _ error) {
	service := openai.NewModelService(c.options...)
	page, err := service.List(ctx)
	if err != nil {
		return nil, c.verdict(ctx, err)
	}
	slices.SortStableFunc(page.Data, func(a, b openai.Model) int { return cmp.Compare(b.Created, a.Created) })
	for _, m := range page.Data {
		if !slices.ContainsFunc(notForChat, func(part string) bool { return strings.Contains(m.ID, part) }) {
			models = append(models, model.Model{Provider: c.id, ID: m.ID})
		}
	}
	return models, nil
}

func (c openAIClient) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	service := openai.NewEmbeddingService(c.options...)
	reply, err := service.New(ctx, openai.EmbeddingNewParams{
		Model: name, Dimensions: openai.Int(model.Dimensions), Input: openai.EmbeddingNewParamsInputUnion{OfArrayOfStrings: texts},
	})
	if err != nil {
		return nil, c.verdict(ctx, err)
	}
	vectors := make([][]float32, len(texts))
	for _, e := range reply.Data {
		for i := 0; e.Index >= 0 && e.Index < int64(len(texts)) && i < len(e.Embedding); i++ {
			vectors[e.Index] = append(vectors[e.Index], float32(e.Embedding[i]))
		}
	}
	if slices.ContainsFunc(vectors, func(v []float32) bool { return len(v) != model.Dimensions }) {
		return nil, envelope.Unavailable.New("provider.wrong_shape", "the model %s did not give %d dimensions for each text; choose another with --embedding-model", name, model.Dimensions)
	}
	return vectors, nil
}

func (c openAIClient) Stream(ctx context.Context, req model.Request, token func(string)) (model.Turn, error) {
	service := openai.NewChatCompletionService(c.options...)
	stream := service.NewStreaming(ctx, openAIRequest(req))
	defer stream.Close()
	var whole openai.ChatCompletionAccumulator
	var usage model.Usage
	for stream.Next() {
		chunk := stream.Current()
		if chunk.ID = ""; !whole.AddChunk(chunk) { // some servers give each chunk an id of its own
			return model.Turn{}, noReply(ctx, c.id)
		}
		if len(chunk.Choices) > 0 && chunk.Choices[0].Delta.Content != "" {
			token(chunk.Choices[0].Delta.Content)
		}
		if chunk.Usage.PromptTokens > 0 { // the last counts, since some repeat a running total
			usage = model.Usage{Input: chunk.Usage.PromptTokens, Output: chunk.Usage.CompletionTokens}
		}
	}
	if stream.Err() != nil || len(whole.Choices) == 0 || whole.Choices[0].FinishReason == "" {
		return model.Turn{}, c.verdict(ctx, stream.Err())
	}
	choice := whole.Choices[0]
	turn := model.Turn{Message: model.Message{Role: model.Assistant, Content: choice.Message.Content}, Usage: usage, Cut: choice.FinishReason == "length"}
	for _, call := range choice.Message.ToolCalls {
		turn.Calls = append(turn.Calls, model.Call{ID: cmp.Or(call.ID, "call_"+envelope.NewID()), Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return turn, nil
}

func openAIRequest(req model.Request) openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: req.Model.ID, StreamOptions: openai.ChatCompletionStreamOptionsParam{IncludeUsage: openai.Bool(true)}}
	if req.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(req.System))
	}
	for _, tool := range req.Tools {
		function, _ := stdjson.Marshal(struct { // the schema is valid JSON
			Name        string             `json:"name"`
			Description string             `json:"description"`
			Parameters  stdjson.RawMessage `json:"parameters"`
		}{tool.Name, tool.Description, stdjson.RawMessage(tool.Schema)})
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(param.Override[openai.FunctionDefinitionParam](stdjson.RawMessage(function))))
	}
	for _, m := range req.Messages {
		params.Messages = append(params.Messages, openAIMessage(m))
	}
	return params
}

func openAIMessage(m model.Message) openai.ChatCompletionMessageParamUnion {
	if m.Role == model.User {
		return openai.UserMessage(m.Content)
	}
	if m.Role == model.ToolResult {
		return openai.ToolMessage(m.Content, m.CallID)
	}
	answer := openai.AssistantMessage(m.Content)
	for _, call := range m.Calls {
		answer.OfAssistant.ToolCalls = append(answer.OfAssistant.ToolCalls, openai.ChatCompletionMessageToolCallUnionParam{
			OfFunction: &openai.ChatCompletionMessageFunctionToolCallParam{
				ID: call.ID, Function: openai.ChatCompletionMessageFunctionToolCallFunctionParam{Name: call.Name, Arguments: string(object(call))},
			},
		})
	}
	return answer
}
