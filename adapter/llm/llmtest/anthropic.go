package llmtest

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability/model"
)

type block struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	Content []block        `json:"content"`
}

type anthropicRequest struct {
	Model    string       `json:"model"`
	System   []block      `json:"system"`
	Tools    []model.Tool `json:"tools"`
	Messages []struct {
		Role    model.Role `json:"role"`
		Content []block    `json:"content"`
	} `json:"messages"`
}

func readAnthropic(wire anthropicRequest) model.Request {
	req := model.Request{Model: model.Model{ID: wire.Model}, Tools: wire.Tools}
	for _, b := range wire.System {
		req.System += b.Text
	}
	for _, sent := range wire.Messages {
		m := model.Message{Role: sent.Role}
		for _, b := range sent.Content {
			switch m.Content += b.Text; b.Type {
			case "tool_use":
				m.Calls = append(m.Calls, model.Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
			case "tool_result":
				req.Messages = append(req.Messages, model.Message{Role: model.ToolResult, CallID: b.CallID, Content: b.Content[0].Text})
			}
		}
		if m.Content != "" || m.Calls != nil {
			req.Messages = append(req.Messages, m)
		}
	}
	return req
}

func writeAnthropic(s stream) {
	send := func(name, format string, args ...any) { s.event(name, `{"type": "`+name+`"`+format+"}", args...) }
	send("message_start", `, "message": {"role": "assistant", "content": [], "usage": {"input_tokens": %d}}`, s.input)
	send("content_block_start", `, "index": 0, "content_block": {"type": "text", "text": ""}`)
	if !s.text(func(word string) {
		send("content_block_delta", `, "index": 0, "delta": {"type": "text_delta", "text": %s}`, word)
	}) {
		return
	}
	send("content_block_stop", `, "index": 0`)
	reason := "end_turn"
	for i, call := range s.Calls {
		reason = "tool_use"
		send("content_block_start", `, "index": %d, "content_block": {"type": "tool_use", "id": %q, "name": %q, "input": {}}`, i+1, call.ID, call.Name)
		for _, part := range []string{call.Arguments[:1], call.Arguments[1:]} {
			send("content_block_delta", `, "index": %d, "delta": {"type": "input_json_delta", "partial_json": %s}`, i+1, quote(part))
		}
		send("content_block_stop", `, "index": %d`, i+1)
	}
	send("message_delta", `, "delta": {"stop_reason": %q}, "usage": {"output_tokens": %d}`, reason, len(s.Words()))
	send("message_stop", "")
}
