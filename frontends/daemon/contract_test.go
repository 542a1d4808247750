package daemon_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// TestEveryRouteAsEveryone calls whichever routes there are. This says which there must be, and for whom.
func TestThePromisedRoutesExist(t *testing.T) {
	all := newSite(t).As(mosaictest.Operator).Catalog().All()
	for line := range strings.Lines(`user /chat/conversations GET
		user /chat/conversations/{id}/messages GET
		admin /admin/users GET POST
		admin /admin/users/{id} GET DELETE
		admin /admin/users/{id}/role PATCH
		admin /admin/users/{id}/ban POST
		admin /admin/users/{id}/unban POST
		admin /admin/health GET
		user /agent/providers GET
		user /agent/providers/models GET
		user /agent/providers/{id}/test POST
		user /brain/projects GET POST
		user /brain/projects/{id} GET PATCH DELETE
		user /brain/tasks GET POST
		user /brain/tasks/{id} GET PATCH DELETE
		user /memory/preferences GET PUT
		user /skills GET
		admin /skills POST
		admin /skills/{id} PATCH DELETE
		user /coord/missions GET POST
		user /coord/missions/{id} GET PATCH`) {
		words := strings.Fields(line)
		for _, method := range words[2:] {
			i := slices.IndexFunc(all, func(d *capability.Definition) bool { return d.Route == method+" /api"+words[1] })
			if i < 0 || (all[i].Access == policy.Operators) != (words[0] == "admin") {
				t.Errorf("there is no %s /api%s for each %s", method, words[1], words[0])
			}
		}
	}
}

func TestThePromisedTablesExist(t *testing.T) {
	database := storetest.New(t)
	database.Open(t)
	for table := range strings.FieldsSeq("users sessions accounts verifications projects missions tasks conversations messages preferences insights agent_logs skills summarization_jobs") {
		if err := database.Exec(t.Context(), "SELECT 1 FROM "+table); err != nil {
			t.Error(err)
		}
	}
}

func TestAnInheritedDatabaseURLIsIgnored(t *testing.T) {
	address := "postgres://mosaic@/postgres?host=" + t.TempDir()
	t.Setenv("DATABASE_URL", address)
	s := newSite(t, mosaictest.WithDaemon(func(c *daemon.Config) { c.Host.Environ = append(slices.Clip(c.Host.Environ), "DATABASE_URL="+address) }))
	s.expect(s.as(s.TokenOf("root", policy.AdminRole), "GET /api/admin/health", ""), 200, `"database":"sqlite"`)
}

func TestAnMCPStreamCanBeOpenedAgainByItsOwnerAlone(t *testing.T) {
	s := newSite(t)
	bearer := func(user string) string { return "Bearer " + s.TokenOf(user, policy.UserRole).Reveal() }
	const hello = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}}`
	session := s.send("POST /mcp", hello, "Authorization", bearer("ada"), "Accept", "application/json, text/event-stream").header.Get("Mcp-Session-Id")
	streams := func(authorization string) bool {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, s.Daemon.URL+"/mcp", nil)
		req.Header = http.Header{"Authorization": {authorization}, "Accept": {"text/event-stream"}, "Mcp-Session-Id": {session}}
		res, err := http.DefaultTransport.RoundTrip(req)
		s.NoErr(err)
		defer res.Body.Close()
		return res.StatusCode == http.StatusOK && res.Header.Get("Content-Type") == "text/event-stream"
	}
	s.True(!streams("") && !streams(bearer("bob")))
	s.True(streams(bearer("ada")))
	for clock := capability.NewPoller(20 * time.Second); !streams(bearer("ada")); { // until the hang-up is noticed
		s.True(clock.Again(t.Context()))
	}
}
