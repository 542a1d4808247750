package mcp

import (
	"context"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func (s *server) tool(d *capability.Definition) (*sdk.Tool, error) {
	return &sdk.Tool{
		Name: capability.ToolName(d.ID), Description: d.Purpose(), InputSchema: cached(&s.inputs, d, d.FlatSchema),
		OutputSchema: cached(&s.outputs, d.Out, func() *jsonschema.Schema {
			// The rest of the envelope is the same for every tool, and clients pay for each byte.
			return &jsonschema.Schema{Type: "object", Required: []string{"status"}, Properties: map[string]*jsonschema.Schema{
				"status": {Type: "string"}, "data": d.OutputSchema(),
			}}
		}),
		Annotations: &sdk.ToolAnnotations{
			ReadOnlyHint: !d.Mutates(), DestructiveHint: &d.Destructive,
			IdempotentHint: d.Idempotency == capability.ProviderNative, OpenWorldHint: new(d.Credential != capability.NoCredential),
		},
	}, nil
}

func cached[K comparable](texts *sync.Map, key K, schema func() *jsonschema.Schema) jsontext.Value {
	text, ok := texts.Load(key)
	if !ok {
		text, _ = texts.LoadOrStore(key, flatten(schema()))
	}
	return text.(jsontext.Value)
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
	if input, err := d.Flat(call.Params.Arguments, &req); err != nil {
		res = envelope.Refuse(req, err)
	} else {
		res = s.invokerOf(call).Invoke(withProgress(ctx, call), req, input)
	}
	text, err := json.Marshal(res, capability.OutputOptions)
	return &sdk.CallToolResult{
		Content: []sdk.Content{&sdk.TextContent{Text: string(text)}}, StructuredContent: jsontext.Value(text), IsError: res.Status != envelope.Succeeded,
	}, err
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
