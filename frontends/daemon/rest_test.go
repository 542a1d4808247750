package daemon_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/memory"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// bodies holds a good body for each route that needs one.
var bodies = map[string]string{
	"POST /api/admin/users": grace, "PATCH /api/admin/users/{id}/role": `{"role": "user"}`,
	"POST /api/brain/projects": `{"title": "SECRET"}`, "PATCH /api/brain/projects/{id}": `{"title": "SECRET 2"}`,
	"POST /api/brain/tasks": `{"title": "SECRET"}`, "PATCH /api/brain/tasks/{id}": `{"title": "SECRET 2"}`,
	"POST /api/coord/missions": `{"title": "SECRET"}`, "PATCH /api/coord/missions/{id}": `{"title": "SECRET 2"}`,
	"POST /api/chat/messages": `{"content": "SECRET"}`, "PUT /api/memory/preferences": `{"key": "SECRET", "value": "SECRET"}`,
	"POST /api/memory/insights": `{"content": "SECRET"}`, "POST /api/memory/search": `{"query": "secret"}`,
	"POST /api/logs":   `{"sessionId": "s", "entries": [{"content": "SECRET"}]}`,
	"POST /api/skills": `{"name": "notes", "description": "Notes", "content": "Be brief."}`, "PATCH /api/skills/{id}": `{"enabled": true}`,
}

// Each route is called by nobody, by a banned user, by a user about another's records, and by
// an admin about their own.
func TestEveryRouteAsEveryone(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(modeltest.Echo))
	root, other, banned := s.TokenOf("root", policy.AdminRole), s.TokenOf("bob", policy.UserRole), s.TokenOf("eve", policy.UserRole)
	s.expect(s.as(root, "POST /api/admin/users/eve@example.test/ban", ""), 200, `"banned":true`)
	create := func(route string) string {
		made := dataIn[struct {
			ID             string `json:"id"`
			ConversationID string `json:"conversationId"`
			Key            string `json:"key"`
		}](s, s.as(root, route, bodies[route]))
		return made.ID + made.ConversationID + made.Key
	}
	ids := map[string]string{
		"/api/admin/users": "eve@example.test", "/api/agent/providers": "scripted", "/api/chat/conversations": create("POST /api/chat/messages"),
		"/api/memory/preferences": create("PUT /api/memory/preferences") + create("POST /api/logs"),
	}
	for _, path := range []string{"/api/brain/projects", "/api/brain/tasks", "/api/coord/missions", "/api/memory/insights", "/api/skills"} {
		ids[path] = create("POST " + path)
	}
	s.expect(s.as(root, "POST /api/logs/jobs", `{"hot": "1ns", "warm": "1ns"}`), 200, `"archived":1`)
	ids["/api/logs/jobs"] = regexp.MustCompile(`"id":"(\w+)","kind":"archived"`).FindStringSubmatch(s.as(root, "GET /api/logs/jobs", "").body)[1]

	walked, openAPI := 0, s.send("GET /openapi.json", "").body
	for _, deleting := range []bool{false, true} {
		for _, d := range s.As(mosaictest.Operator).Catalog().All() {
			method, pattern, _ := strings.Cut(d.Route, " ")
			if d.Route == "" || (method == http.MethodDelete) != deleting {
				continue
			}
			walked++
			s.True(strings.Contains(openAPI, `"operationId":"`+d.ID+`"`))
			base, _, named := strings.Cut(pattern, "/{")
			route, body := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(d.Route, ids[base]), bodies[d.Route]
			t.Log(route)
			for _, token := range []redact.Secret{"", banned} {
				s.expect(s.as(token, route, body), 401, "identity.required")
			}
			switch foreign := s.as(other, route, strings.ReplaceAll(body, "SECRET", "mine")); {
			case d.Access == policy.Operators:
				s.expect(foreign, 403, "policy.denied")
			case named && base != "/api/skills" && base != "/api/agent/providers": // those two are everyone's
				s.expect(foreign, 404, "not_found")
			default:
				s.expect(foreign, 200, "succeeded")
				s.True(!strings.Contains(foreign.body, "SECRET"))
			}
			s.expect(s.as(root, route, strings.Replace(body, `"notes"`, `"more"`, 1)), 200, "succeeded")
		}
	}
	s.True(walked >= 45)
}

func TestWhatIsEmptyErasesNothing(t *testing.T) {
	s := newSite(t)
	root := s.TokenOf("root", policy.AdminRole)
	s.expect(s.as(root, "POST /api/skills", `{"name": "notes", "description": "Notes"}`), 400, "content is required")
	s.expect(s.as(root, "POST /api/skills", bodies["POST /api/skills"]), 200, "notes")
	s.expect(s.as(root, "PATCH /api/skills/notes", `{"enabled": true, "content": "\n"}`), 400, "content is empty")
	s.expect(s.as(root, "PATCH /api/skills/notes", `{}`), 400, "nothing to change")
	s.expect(s.as(root, "GET /api/skills/notes", ""), 200, "Be brief.")

	s.TokenOf("eve", policy.UserRole)
	for _, body := range []string{`{"reason": "left"}`, `{}`} {
		s.expect(s.as(root, "POST /api/admin/users/eve@example.test/ban", body), 200, `"banReason":"left"`)
	}
}

func TestARouteTakesAKeyAndRefusesWhatItDoesNotKnow(t *testing.T) {
	s := newSite(t)
	ada := s.TokenOf("ada", policy.UserRole)
	post := func() answer {
		return s.send("POST /api/brain/tasks", "\uFEFF{\"title\": \"Once\"}\r\n", "Authorization", "bearer "+ada.Reveal(), "Idempotency-Key", "k")
	}
	s.expect(post(), 200, "Once")
	s.expect(post(), 200, "operation.replayed")
	s.expect(s.as(ada, "GET /api/brain/tasks?limit=5", ""), 200, `"total":1`)
	s.expect(s.as(ada, "GET /api/brain/tasks?limt=5", ""), 400, `limit`)
	s.expect(s.as(ada, "GET /api/brain/tasks?limit=many", ""), 400, "whole number")
	s.expect(s.as(ada, "POST /api/brain/tasks", "[]"), 400, "one JSON object")
	s.expect(s.as(ada, "POST /api/memory/insights", `{"content": "a\u0000b"}`), 400, "NUL")
	s.expect(s.as(ada, "PUT /api/brain/tasks", "{}"), 404, "route.not_found")
}

func TestInsightsAreFoundByMeaningOnceThereIsAProvider(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(modeltest.Echo))
	ada := s.TokenOf("ada", policy.UserRole)
	for _, text := range []string{"releases happen on tuesdays", "the database is backed up nightly", "tabs, not spaces"} {
		s.expect(s.as(ada, "POST /api/memory/insights", `{"content": "`+text+`"}`), 200, "succeeded")
	}
	search := func(token redact.Secret) memory.Found {
		return dataIn[memory.Found](s, s.as(token, "POST /api/memory/search", `{"query": "datastore backups", "limit": 2}`))
	}
	s.Equal(search(ada), memory.Found{Method: memory.ByText, Items: []memory.Insight{}})
	s.SetSecret("embeddings", "https://model.example.test", "a-key")
	found := search(ada)
	s.True(found.Method == memory.ByMeaning && len(found.Items) == 2 && strings.Contains(found.Items[0].Content, "nightly"))
	s.Equal(found.Items[0].Similarity, 0.5774) // two words of two and of six are shared
	s.Equal(len(search(s.TokenOf("root", policy.AdminRole)).Items), 0)

	_, err := account.UserDelete.Call(t.Context(), s.As(mosaictest.Operator), account.UserInput{ID: "ada@example.test"})
	s.NoErr(err) // the index of words lets go of them too
}
