//go:build e2e

package llm_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/llm"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// canned returns a client whose server answers each request's body with a status and a text.
func canned(t *testing.T, wire model.Wire, answer func(request string) (int, string)) model.Client {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		status, body := answer(string(request))
		w.Header().Set("Content-Type", map[bool]string{true: "text/event-stream", false: "application/json"}[strings.Contains(body, "data: ")])
		w.Header().Set("Retry-After-Ms", "1")
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	t.Cleanup(server.Close)
	return llm.Connector(server.Client())(model.Provider{ID: "p", Wire: wire, URL: server.URL}, "key")
}

func TestNoBrokenAnswerPassesForAWholeOne(t *testing.T) {
	const begun = "event: message_start\ndata: " + `{"type": "message_start", "message": {"role": "assistant", "content": []}}` + "\n\n"
	stopped := func(reason string) string {
		return begun + "event: message_delta\ndata: " + `{"type": "message_delta", "delta": {"stop_reason": "` + reason + `"}}` + "\n\n"
	}
	finished := func(delta, reason string, tokens int) string {
		return fmt.Sprintf(`data: {"choices": [{"index": 0, "delta": {%s}, "finish_reason": %q}], "usage": {"prompt_tokens": %d}}`+"\n\n", delta, reason, tokens)
	}
	request := model.Request{Messages: []model.Message{{Role: model.User, Content: strings.Repeat("word ", 5000)}}}
	for _, c := range []struct {
		wire       model.Wire
		status     int
		body, want string
	}{
		{model.Anthropic, 200, stopped("end_turn"), "whole"},
		{model.Anthropic, 200, stopped("max_tokens"), "limit on output"},
		{model.Anthropic, 200, stopped("refusal"), "filter"},
		{model.Anthropic, 200, stopped("model_context_window_exceeded"), "filled the model's window"},
		{model.Anthropic, 200, begun + "event: error\ndata: " + `{"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}` + "\n\n", "provider.unavailable"},
		{model.Anthropic, 200, "", "provider.no_reply"},
		{model.Anthropic, 400, `{"error": {"message": "Your credit balance is too low"}}`, "provider.no_credit"},
		{model.Anthropic, 413, "<html>", model.CodeTooLong},
		{model.OpenAI, 200, finished(`"content": "Yes"`, "stop", 5010), "whole Yes"},
		{model.OpenAI, 200, finished(`"refusal": "I cannot"`, "stop", 5010), "whole I cannot"},
		{model.OpenAI, 200, finished("", "length", 5010), "limit on output"},
		{model.OpenAI, 200, finished("", "content_filter", 5010), "filter"},
		{model.OpenAI, 200, finished(`"content": "Yes"`, "stop", 4096), "saw only 4096 tokens"},
		{model.OpenAI, 200, `data: {"error": {"message": "the runner died"}}` + "\n\n", "provider.unavailable the runner died"},
		{model.OpenAI, 200, "{}", "provider.no_reply"},
		{model.OpenAI, 403, `{"error": {"message": "no access to this model"}}`, "provider.forbidden"},
		{model.OpenAI, 404, "404 page not found", "provider.refused"},
		{model.OpenAI, 429, `{"error": {"message": "Check your plan", "code": "insufficient_quota"}}`, "provider.no_credit"},
		{model.OpenAI, 429, `{"error": {"message": "Request too large for m on tokens per min"}}`, model.CodeTooLong},
		{model.OpenAI, 429, `{"error": {"message": "Slow down"}}`, "provider.rate_limited"},
	} {
		var text string
		turn, err := canned(t, c.wire, func(string) (int, string) { return c.status, c.body }).Stream(t.Context(), request, func(token string) { text += token })
		got := turn.Ending
		if err != nil {
			got = envelope.CodeOf(err) + " " + envelope.Classify(err, "").Quote
		} else if got == "" {
			got = "whole " + text
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s, %d %s: want %q, got %q", c.wire, c.status, c.body, c.want, got)
		}
	}
}

func TestAModelWithAFixedShorterLengthEmbeds(t *testing.T) {
	is := is.New(t)
	client := canned(t, model.OpenAI, func(request string) (int, string) {
		if strings.Contains(request, "dimensions") {
			return 400, `{"error": {"message": "This model takes no dimensions"}}`
		}
		return 200, `{"data": [{"index": 1, "embedding": [3, 4]}, {"index": 0, "embedding": [1, 2]}]}`
	})
	vectors, err := client.Embed(t.Context(), "m", []string{"one", "two"})
	is.NoErr(err)
	is.True(len(vectors[0]) == 1536 && vectors[0][1] == 2 && vectors[1][1] == 4 && vectors[1][2] == 0)
	_, err = client.Embed(t.Context(), "m", []string{"one", "two", "left out"})
	is.Equal(envelope.CodeOf(err), "provider.wrong_shape")
}
