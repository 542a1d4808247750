package llm

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/redact"
)

type anthropicClient struct {
	id      string
	options []option.RequestOption
}

func newAnthropic(client *http.Client, provider model.Provider, key redact.Secret) anthropicClient {
	return anthropicClient{provider.ID, []option.RequestOption{
		option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(),
		option.WithHTTPClient(client), option.WithBaseURL(provider.URL), option.WithAPIKey(key.Reveal()),
	}}
}

func (c anthropicClient) verdict(ctx context.Context, err error) error {
	if refused, ok := errors.AsType[*anthropic.Error](err); ok {
		return refusal(c.id, refused.StatusCode, refused.Message)
	}
	return noReply(ctx, c.id)
}

func (c anthropicClient) Models(ctx context.Context) (models []model.Model, _ error) {
	service := anthropic.NewModelService(c.options...)
	page, err := service.List(ctx, anthropic.ModelListParams{Limit: anthropic.Int(1000)})
	if err != nil {
		return nil, c.verdict(ctx, err)
	}
	for _, m := range page.Data { // the newest comes first
		models = append(models, model.Model{Provider: c.id, ID: m.ID, Window: int(m.MaxInputTokens), MaxOutput: int(m.MaxTokens)})
	}
	return models, nil
}

func (c anthropicClient) Embed(context.Context, string, []string) ([][]float32, error) {
	return nil, envelope.Unavailable.New("provider.unsupported", "%s makes no embeddings", c.id)
}

func (c anthropicClient) Stream(ctx context.Context, req model.Request, token func(string)) (model.Turn, error) {
	service := anthropic.NewMessageService(c.options...)
	stream := service.NewStreaming(ctx, anthropicRequest(req))
	defer stream.Close()
	var whole anthropic.Message
	for stream.Next() {
		event := stream.Current()
		if whole.Accumulate(event) != nil {
			return model.Turn{}, noReply(ctx, c.id)
		}
		if event.Delta.Text != "" {
			token(event.Delta.Text)
		}
	}
	if stream.Err() != nil || whole.StopReason == "" {
		return model.Turn{}, c.verdict(ctx, stream.Err())
	}
	u := whole.Usage
	turn := model.Turn{
		Message: model.Message{Role: model.Assistant}, Ending: endingOf(string(whole.StopReason)),
		Usage: model.Usage{Input: u.InputTokens + u.CacheReadInputTokens + u.CacheCreationInputTokens, Output: u.OutputTokens},
	}
	for _, block := range whole.Content {
		if turn.Content += block.Text; block.Type == "tool_use" {
			turn.Calls = append(turn.Calls, model.Call{ID: block.ID, Name: block.Name, Arguments: string(block.Input)})
		}
	}
	turn.Native, _ = stdjson.Marshal(whole.ToParam()) // it keeps the model's thinking; without it the message is rebuilt
	return turn, nil
}

func anthropicRequest(req model.Request) anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{Model: req.Model.ID, MaxTokens: int64(min(cmp.Or(req.Model.MaxOutput, 4096), 16_000))}
	if req.System != "" { // with the tools before it, this is the same in every turn
		params.System = []anthropic.TextBlockParam{{Text: req.System, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	}
	for _, tool := range req.Tools {
		params.Tools = append(params.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name: tool.Name, Description: anthropic.String(tool.Description), InputSchema: param.Override[anthropic.ToolInputSchemaParam](stdjson.RawMessage(tool.Schema)),
		}})
	}
	var results []anthropic.ContentBlockParamUnion // one message holds all of a turn's
	for i, m := range req.Messages {
		switch m.Role {
		case model.User:
			params.Messages = append(params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(m.Content)))
		case model.Assistant:
			params.Messages = append(params.Messages, anthropicAnswer(m))
		case model.ToolResult:
			results = append(results, anthropic.NewToolResultBlock(m.CallID, m.Content, m.Verdict != string(envelope.Succeeded)))
			if i+1 == len(req.Messages) || req.Messages[i+1].Role != model.ToolResult {
				params.Messages, results = append(params.Messages, anthropic.NewUserMessage(results...)), nil
			}
		}
	}
	return params
}

func anthropicAnswer(m model.Message) anthropic.MessageParam {
	if m.Native != nil {
		return param.Override[anthropic.MessageParam](stdjson.RawMessage(m.Native))
	}
	var blocks []anthropic.ContentBlockParamUnion
	if strings.TrimSpace(m.Content) != "" {
		blocks = append(blocks, anthropic.NewTextBlock(m.Content))
	}
	for _, call := range m.Calls {
		blocks = append(blocks, anthropic.NewToolUseBlock(call.ID, stdjson.RawMessage(object(call)), call.Name))
	}
	return anthropic.NewAssistantMessage(blocks...)
}
