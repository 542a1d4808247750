// Package llmtest is a scripted model server that speaks Anthropic's and OpenAI's wire formats.
package llmtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
)

// Key is the only one that the server takes.
const Key = "scripted-model-key"

// Start serves a script. Its URL suits Anthropic's wire, and with /v1 added, OpenAI's.
func Start(script modeltest.Script) *httptest.Server {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/messages", turn(script, readAnthropic, writeAnthropic))
	mux.Handle("POST /v1/chat/completions", turn(script, readOpenAI, writeOpenAI))
	mux.HandleFunc("POST /v1/embeddings", embed)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"data": [{"id": %q, "created": 1}]}`, modeltest.ModelID)
	})
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.Header.Get("X-Api-Key") != Key && r.Header.Get("Authorization") != "Bearer "+Key {
			refuse(w, http.StatusUnauthorized, "invalid key")
			return
		}
		mux.ServeHTTP(w, r)
	}))
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Retry-After-Ms", "1")
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"type": "error", "error": {"type": "api_error", "message": %q}}`, message)
}

// stream writes the events of one answer.
type stream struct {
	modeltest.Answer
	w http.ResponseWriter
	r *http.Request
	// input is the count of tokens to report.
	input int
}

func (s stream) event(name, format string, args ...any) {
	if name != "" {
		fmt.Fprintf(s.w, "event: %s\n", name)
	}
	fmt.Fprintf(s.w, "data: "+format+"\n\n", args...)
	_ = http.NewResponseController(s.w).Flush()
}

// text streams the words through send, and reports whether the answer goes on.
func (s stream) text(send func(quoted string)) bool {
	for _, word := range s.Words() {
		time.Sleep(s.Pause)
		send(quote(word))
	}
	if s.Hang {
		<-s.r.Context().Done()
	}
	return !s.Hang && !s.Drop
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

func turn[Wire any](script modeltest.Script, read func(Wire) model.Request, write func(stream)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var wire Wire
		if err := json.UnmarshalRead(r.Body, &wire); err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		req := read(wire)
		switch answer := script(req); {
		case answer.TooLong:
			refuse(w, http.StatusBadRequest, "prompt is too long")
		case answer.Status != 0:
			refuse(w, answer.Status, http.StatusText(answer.Status))
		default:
			w.Header().Set("Content-Type", "text/event-stream")
			write(stream{answer, w, r, len(req.Messages)})
		}
	}
}

func embed(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		Input []string `json:"input"`
	}
	_ = json.UnmarshalRead(r.Body, &asked)
	var items []string
	for i, text := range asked.Input {
		vector, _ := json.Marshal(modeltest.Vector(text))
		items = append(items, fmt.Sprintf(`{"index": %d, "embedding": %s}`, i, vector))
	}
	fmt.Fprintf(w, `{"data": [%s]}`, strings.Join(items, ","))
}
