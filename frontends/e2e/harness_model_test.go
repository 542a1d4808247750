//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// toolCall is a call that the scripted model makes. Its arguments are JSON.
type toolCall struct{ namespace, name, arguments string }

// turn is one answer of the scripted model: tool calls, or with none, a word.
type turn []toolCall

// scriptedModel speaks the three harnesses' protocols, and answers with one turn after another.
type scriptedModel struct {
	*httptest.Server
	mu       sync.Mutex
	turns    []turn
	requests []string
	// hold, if set, is called with each request's number before it is answered.
	hold func(n int, r *http.Request)
}

func newScriptedModel(t *testing.T, turns ...turn) *scriptedModel {
	m := &scriptedModel{turns: turns}
	m.Server = httptest.NewServer(m)
	t.Cleanup(m.Close)
	return m
}

// seen returns the body of each request that offered tools. Others are a harness's asides, such as a summary.
func (m *scriptedModel) seen() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests
}

// expect fails the test unless request n holds each text.
func (m *scriptedModel) expect(t *testing.T, n int, texts ...string) {
	t.Helper()
	seen := m.seen()
	for _, text := range texts {
		if n >= len(seen) {
			t.Fatalf("there were only %d requests", len(seen))
		} else if !strings.Contains(seen[n], text) {
			t.Fatalf("request %d lacks %q; its end is:\n%s", n, text, seen[n][max(0, len(seen[n])-3000):])
		}
	}
}

func (m *scriptedModel) next(body string) (calls turn, n int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !strings.Contains(body, `"tools":[{`) {
		return nil, -1
	}
	n, m.requests = len(m.requests), append(m.requests, body)
	if n < len(m.turns) {
		calls = m.turns[n]
	}
	return calls, n
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	answer := map[string]func(eventStream, turn, int){
		"/v1/chat/completions": chatCompletion, "/v1/messages": anthropicMessage, "/v1/responses": openAIResponse,
	}[r.URL.Path]
	if answer == nil {
		http.NotFound(w, r)
		return
	}
	calls, n := m.next(string(body))
	if m.hold != nil {
		m.hold(n, r)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	answer(eventStream{w}, calls, n)
}

type eventStream struct{ io.Writer }

func (s eventStream) send(kind, format string, args ...any) {
	fmt.Fprintf(s, "event: %s\ndata: {\"type\": %[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
}

func chatCompletion(s eventStream, calls turn, n int) {
	delta, reason := `"content": "Finished."`, "stop"
	var list []string
	for i, c := range calls {
		list = append(list, fmt.Sprintf(`{"index": %d, "id": "call_%d_%[1]d", "type": "function", "function": {"name": %[3]q, "arguments": %q}}`, i, n, c.name, c.arguments))
		delta, reason = `"tool_calls": [`+strings.Join(list, ",")+"]", "tool_calls"
	}
	fmt.Fprintf(s, `data: {"choices": [{"index": 0, "delta": {"role": "assistant", %s}, "finish_reason": %q}]}`+"\n\ndata: [DONE]\n\n", delta, reason)
}

func anthropicMessage(s eventStream, calls turn, n int) {
	s.send("message_start", `, "message": {"id": "msg_%d", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": {"input_tokens": 1, "output_tokens": 1}}`, n)
	block := func(i int, start, delta string) {
		s.send("content_block_start", `, "index": %d, "content_block": %s`, i, start)
		s.send("content_block_delta", `, "index": %d, "delta": %s`, i, delta)
		s.send("content_block_stop", `, "index": %d`, i)
	}
	reason := "tool_use"
	for i, c := range calls {
		block(i, fmt.Sprintf(`{"type": "tool_use", "id": "toolu_%d_%d", "name": %q, "input": {}}`, n, i, c.name), fmt.Sprintf(`{"type": "input_json_delta", "partial_json": %q}`, c.arguments))
	}
	if len(calls) == 0 {
		block(0, `{"type": "text", "text": ""}`, `{"type": "text_delta", "text": "Finished."}`)
		reason = "end_turn"
	}
	s.send("message_delta", `, "delta": {"stop_reason": %q}, "usage": {"output_tokens": 1}`, reason)
	s.send("message_stop", "")
}

func openAIResponse(s eventStream, calls turn, n int) {
	s.send("response.created", `, "response": {"id": "resp_%d"}`, n)
	for i, c := range calls {
		if c.namespace != "" {
			c.namespace = fmt.Sprintf(`"namespace": %q, `, c.namespace)
		}
		s.send("response.output_item.done", `, "item": {"type": "function_call", "call_id": "call_%d_%d", %s"name": %q, "arguments": %q}`, n, i, c.namespace, c.name, c.arguments)
	}
	if len(calls) == 0 {
		s.send("response.output_item.done", `, "item": {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Finished."}]}`)
	}
	s.send("response.completed", `, "response": {"id": "resp_%d"}`, n)
}
