package chat

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/textfile"
)

// maxResult is the most bytes of a tool's result that a model is shown.
const maxResult = 48 << 10

// toolbox makes a model's calls. It has a function for each tool's name.
type toolbox map[string]func(ctx context.Context, arguments []byte) envelope.Raw

// use makes a call, and returns its result for the model.
func (t toolbox) use(ctx context.Context, call model.Call) model.Message {
	res := t.invoke(ctx, call)
	text, _ := json.Marshal(struct { // it is made of JSON and cleaned text
		Status      envelope.Status       `json:"status"`
		Data        jsontext.Value        `json:"data,omitzero"`
		Diagnostics []envelope.Diagnostic `json:"diagnostics,omitempty"`
		Key         string                `json:"idempotencyKey,omitzero"`
	}{res.Status, res.Data, res.Diagnostics, res.IdempotencyKey})
	if len(text) > maxResult {
		text = fmt.Appendf(textfile.Start(text, maxResult), "… (cut from %d bytes; ask for less)", len(text))
	}
	return model.Message{Role: model.ToolResult, CallID: call.ID, Verdict: string(res.Status), Content: string(text)}
}

func (t toolbox) invoke(ctx context.Context, call model.Call) envelope.Raw {
	switch {
	case ctx.Err() != nil:
		return envelope.Refuse(envelope.Request{}, envelope.Unavailable.New("call.cancelled", "the reply was stopped before this call was made"))
	case t[call.Name] == nil:
		return envelope.Refuse(envelope.Request{}, envelope.Denied.New("capability.unknown", "you have no such tool"))
	}
	return t[call.Name](ctx, []byte(strings.TrimSpace(call.Arguments)))
}
