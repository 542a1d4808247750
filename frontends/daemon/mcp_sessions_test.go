package daemon_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/mcp"
	"github.com/mosaicstack/mosaic/policy"
)

func TestTooManyMCPSessionsEndOnlyTheCallersOldest(t *testing.T) {
	s := newSite(t)
	post := func(user, session, message string) answer {
		return s.send("POST /mcp", `{"jsonrpc": "2.0", "id": 1, `+message+`}`, "Mcp-Session-Id", session,
			"Authorization", "Bearer "+s.TokenOf(user, policy.UserRole).Reveal(), "Accept", "application/json, text/event-stream")
	}
	open := func(user string) string {
		const hello = `"method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}`
		return post(user, "", hello).header.Get("Mcp-Session-Id")
	}
	lives := func(user, session string) bool {
		return post(user, session, `"method": "ping"`).status != http.StatusNotFound
	}
	bobs, first, second := open("bob"), open("ada"), open("ada")
	for range mcp.MaxSessions - 2 {
		open("ada")
	}
	s.True(lives("ada", first))
	open("ada")
	for deadline := time.Now().Add(20 * time.Second); lives("ada", first); capability.Pause(t.Context(), 10*time.Millisecond) {
		s.True(time.Now().Before(deadline))
	}
	s.True(lives("ada", second) && lives("bob", bobs))
}
