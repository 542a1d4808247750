package mcp

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// The arguments that go into the request's own fields.
const (
	correlationArgument = "correlationId"
	keyArgument         = "idempotencyKey"
)

func describe(d *capability.Definition) *sdk.Tool {
	input := d.InputSchema(capability.Target, capability.Argument, capability.Input)
	input.Properties[correlationArgument] = &jsonschema.Schema{Type: "string", Description: "Id that ties calls together"}
	if d.Mutates() {
		input.Properties[keyArgument] = &jsonschema.Schema{Type: "string", Description: "Calls with the same key take effect once"}
	}
	return &sdk.Tool{
		Name: ToolName(d.ID), Description: strings.TrimSpace(d.Summary + ". " + d.Description), InputSchema: flatten(input),
		// The rest of the envelope is the same for every tool, and clients pay for each byte.
		OutputSchema: flatten(&jsonschema.Schema{Type: "object", Required: []string{"status"}, Properties: map[string]*jsonschema.Schema{
			"status": {Type: "string"}, "data": d.OutputSchema(),
		}}),
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: !d.Mutates(), DestructiveHint: &d.Destructive,
			IdempotentHint: d.Idempotency == capability.ProviderNative, OpenWorldHint: new(d.Credential != capability.NoCredential),
		},
	}
}

// call leaves the decision to the engine even for a tool that was not listed, so that a
// denial is explained and recorded.
func (s *server) call(ctx context.Context, call *sdk.CallToolRequest) (sdk.Result, error) {
	d := s.byName[call.Params.Name]
	if d == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("unknown tool %.64q", call.Params.Name)}
	}
	req := envelope.NewRequest(d.ID)
	var res envelope.Raw
	if input, err := split(d, call.Params.Arguments, &req); err != nil {
		res = envelope.Refuse(req, err)
	} else {
		res = s.invoker.Invoke(withProgress(ctx, call), req, input)
	}
	text, err := json.Marshal(res, capability.OutputOptions)
	return &sdk.CallToolResult{
		Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, StructuredContent: jsontext.Value(text), IsError: res.Status != envelope.Succeeded,
	}, err
}

func split(d *capability.Definition, arguments []byte, req *envelope.Request) (envelope.Input, error) {
	var flat map[string]jsontext.Value
	if len(arguments) > 0 && json.Unmarshal(arguments, &flat) != nil {
		return nil, envelope.Invalid.New("input.invalid", "the arguments must be one JSON object in valid UTF-8, with no key twice")
	}
	for name, into := range map[string]*string{correlationArgument: &req.CorrelationID, keyArgument: &req.IdempotencyKey} {
		if raw, given := flat[name]; given && json.Unmarshal(raw, into) != nil {
			return nil, capability.Field{Name: name}.Invalid("must be a string")
		}
		delete(flat, name)
	}
	return d.Split(flat, req), nil
}

// withProgress passes progress on to a client that asked for it.
func withProgress(ctx context.Context, call *sdk.CallToolRequest) context.Context {
	token, count := call.Params.GetProgressToken(), 0.0
	if token == nil {
		return ctx
	}
	return capability.WithProgress(ctx, func(p envelope.Progress) error {
		count++
		return call.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: p.Message + string(p.Item)})
	})
}
