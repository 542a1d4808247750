package llmtest

import "github.com/mosaicstack/mosaic/capability/model"

type openAIRequest struct {
	Model string `json:"model"`
	Tools []struct {
		Function model.Tool `json:"function"`
	} `json:"tools"`
	Messages []struct {
		Role    model.Role `json:"role"`
		Content string     `json:"content"`
		CallID  string     `json:"tool_call_id"`
		Calls   []struct {
			ID       string     `json:"id"`
			Function model.Call `json:"function"`
		} `json:"tool_calls"`
	} `json:"messages"`
}

func readOpenAI(wire openAIRequest) model.Request {
	req := model.Request{Model: model.Model{ID: wire.Model}}
	for _, tool := range wire.Tools {
		req.Tools = append(req.Tools, tool.Function)
	}
	for _, sent := range wire.Messages {
		m := model.Message{Role: sent.Role, Content: sent.Content, CallID: sent.CallID}
		for _, call := range sent.Calls {
			m.Calls = append(m.Calls, model.Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.Arguments})
		}
		if m.Role == "system" {
			req.System = m.Content
		} else {
			req.Messages = append(req.Messages, m)
		}
	}
	return req
}

func writeOpenAI(s stream) {
	send := func(format string, args ...any) {
		s.event("", `{"id": "c", "choices": [{"index": 0, `+format+`}]}`, args...)
	}
	if !s.text(func(word string) { send(`"delta": {"content": %s}`, word) }) {
		return
	}
	reason := "stop"
	for i, call := range s.Calls {
		reason = "tool_calls"
		send(`"delta": {"tool_calls": [{"index": %d, "id": %q, "type": "function", "function": {"name": %q, "arguments": %s}}]}`, i, call.ID, call.Name, quote(call.Arguments[:1]))
		send(`"delta": {"tool_calls": [{"index": %d, "function": {"arguments": %s}}]}`, i, quote(call.Arguments[1:]))
	}
	send(`"delta": {}, "finish_reason": %q`, reason)
	s.event("", `{"id": "c", "choices": [], "usage": {"prompt_tokens": %d, "completion_tokens": %d}}`, s.input, len(s.Words()))
	s.event("", "[DONE]")
}
