package mcp_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/mcp"
)

func TestASessionEndsAfterThirtyIdleMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is := is.New(t)
		handler, stop, err := mcp.Handler(mcp.Config{Catalog: capability.NewCatalog()}, func(*http.Request) (string, capability.Invoker) { return "ada", nil })
		is.NoErr(err)
		defer stop()
		post := func(session, message string) *httptest.ResponseRecorder {
			w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 1, `+message+`}`))
			r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
			handler.ServeHTTP(w, r)
			return w
		}
		session := post("", `"method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}`).Header().Get("Mcp-Session-Id")
		pingAfter := func(idle time.Duration) int {
			time.Sleep(idle)
			return post(session, `"method": "ping"`).Code
		}
		is.Equal(pingAfter(30*time.Minute-time.Millisecond), http.StatusOK)
		is.Equal(pingAfter(30*time.Minute-time.Millisecond), http.StatusOK) // each message starts the time over
		is.Equal(pingAfter(30*time.Minute+time.Millisecond), http.StatusNotFound)
	})
}
