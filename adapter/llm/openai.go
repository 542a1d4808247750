package llm

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"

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
		return refusal(c.id, refused.StatusCode, strings.TrimSpace(refused.Message+" "+refused.Code))
	}
	if broken, ok := errors.AsType[*ssestream.StreamError](err); ok {
		var event struct{ Error struct{ Message string } }
		_ = stdjson.Unmarshal(broken.Event.Data, &event) // one of another shape has no words to quote
		return refusal(c.id, http.StatusOK, event.Error.Message)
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
		if len(chunk.Choices) > 0 && chunk.Choices[0].Delta.Content+chunk.Choices[0].Delta.Refusal != "" {
			token(chunk.Choices[0].Delta.Content + chunk.Choices[0].Delta.Refusal)
		}
		if chunk.Usage.PromptTokens > 0 { // the last counts, since some repeat a running total
			usage = model.Usage{Input: chunk.Usage.PromptTokens, Output: chunk.Usage.CompletionTokens}
		}
	}
	if stream.Err() != nil || len(whole.Choices) == 0 || whole.Choices[0].FinishReason == "" {
		return model.Turn{}, c.verdict(ctx, stream.Err())
	}
	choice := whole.Choices[0]
	turn := model.Turn{Message: model.Message{Role: model.Assistant, Content: choice.Message.Content + choice.Message.Refusal}, Usage: usage, Ending: endingOf(choice.FinishReason)}
	if usage.Input >= smallestWindow && usage.Input < wordsIn(req) {
		turn.Ending = fmt.Sprintf("the model saw only %d tokens of the request; give it a larger window, as Ollama's OLLAMA_CONTEXT_LENGTH does", usage.Input)
	}
	for _, call := range choice.Message.ToolCalls {
		turn.Calls = append(turn.Calls, model.Call{ID: cmp.Or(call.ID, "call_"+envelope.NewID()), Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return turn, nil
}

// smallestWindow is the fewest tokens to which a server would cut a request. A lower count
// is of what it had not cached.
const smallestWindow = 1000

// wordsIn returns a floor for a request's tokens. Ollama cuts what does not fit its window,
// 4,096 tokens on most machines, and only a count below this floor gives that away.
func wordsIn(req model.Request) (words int64) {
	count := func(text string) {
		for range strings.FieldsSeq(text) {
			words++
		}
	}
	count(req.System)
	for _, tool := range req.Tools {
		count(tool.Description)
		count(string(tool.Schema))
	}
	for _, m := range req.Messages {
		count(m.Content)
	}
	return words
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
