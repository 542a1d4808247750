// Package web is mosaicd's dashboard. Pages are rendered on the server, and all that they show
// or do is a call of a capability by whoever has signed in.
//
// A page is a function that starts reads, and a template of the same name. A form is derived
// from a capability's fields, and is posted to the page that holds it.
package web

import (
	"context"
	"html/template"
	"net/http"
	"sync"

	"github.com/mosaicstack/mosaic/frontends/authapi"
)

// contentPolicy lets a page load nothing from elsewhere, and run or style nothing inline.
const contentPolicy = "default-src 'self'; object-src 'none'; frame-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

type site struct {
	auth      *authapi.API
	templates func() *template.Template
	viewers   viewers
}

// Mount adds the dashboard to a gateway. It is a daemon.Mount.
func Mount(_ context.Context, mux *http.ServeMux, auth *authapi.API) {
	s := &site{auth: auth, templates: sync.OnceValue(parseTemplates)}
	for path, p := range pages() {
		mux.Handle("GET "+path, s.signedIn(p.show))
		mux.Handle("POST "+path, s.signedIn(p.post))
	}
	for pattern, handle := range map[string]func(*visit){
		"GET /live": live, "GET /chat/{id}/reply": followReply, "GET /audit/export.csv": exportCSV, "GET /audit/export.ndjson": exportNDJSON,
		"GET /forge/open": openRepo, "POST /chat/send": sendMessage, "POST /settings/password": changePassword,
	} {
		mux.Handle(pattern, s.signedIn(handle))
	}
	for path, d := range doors() {
		mux.Handle("GET "+path, s.open(d.show))
		mux.Handle("POST "+path, s.open(d.post))
	}
	mux.Handle("GET /sign-in/oidc", s.open(beginOIDC))
	mux.Handle("POST /sign-out", s.open(signOut))
	mux.HandleFunc("GET /assets/{name}", serveAsset)
	mux.Handle("/", s.open(notFound))
}

// pages returns what a signed-in user can open, by path.
func pages() map[string]page {
	const repo = "/forge/{instance}/{owner}/{name}"
	return map[string]page{
		"/{$}":     pageOf("overview", loadOverview),
		"/welcome": pageOf("welcome", loadWelcome),

		"/approvals":      pageOf("approvals", loadApprovals),
		"/approvals/{id}": pageOf("approval", loadApproval),

		"/missions":      pageOf("missions", loadMissions),
		"/missions/{id}": pageOf("mission", loadMission),
		"/projects":      pageOf("projects", loadProjects),
		"/projects/{id}": pageOf("project", loadProject),
		"/tasks":         pageOf("tasks", loadTasks),
		"/tasks/{id}":    pageOf("task", loadTask),

		"/chat":      pageOf("chat", loadChat),
		"/chat/{id}": pageOf("chat", loadChat),

		"/forge":                  pageOf("forge", loadForge),
		repo + "/issues":          pageOf("issues", loadIssues),
		repo + "/issues/{number}": pageOf("issue", loadIssue),
		repo + "/pulls":           pageOf("pulls", loadPulls),
		repo + "/pulls/{number}":  pageOf("pull", loadPull),
		repo + "/runs":            pageOf("runs", loadRuns),
		repo + "/runs/{number}":   pageOf("run", loadRun),

		"/audit":               pageOf("audit", loadAudit),
		"/audit/timeline/{id}": pageOf("timeline", loadTimeline),

		"/seats":         pageOf("seats", loadSeats),
		"/seats/{name}":  pageOf("seat", loadSeat),
		"/messages":      pageOf("messages", loadMessages),
		"/messages/{id}": pageOf("message", loadMessage),
		"/logs":          pageOf("logs", loadLogs),

		"/policy":         pageOf("policy", loadPolicy),
		"/policy/history": pageOf("history", loadHistory),
		"/policy/explain": pageOf("explain", loadExplain),

		"/settings":             pageOf("preferences", loadPreferences),
		"/settings/memory":      pageOf("memory", loadMemory),
		"/settings/providers":   pageOf("providers", loadProviders),
		"/settings/skills":      pageOf("skills", loadSkills),
		"/settings/skills/{id}": pageOf("skill", loadSkill),
		"/settings/servers":     pageOf("servers", loadServers),
		"/settings/users":       pageOf("users", loadUsers),
		"/settings/health":      pageOf("health", loadHealth),
	}
}

// open serves anyone.
func (s *site) open(handle func(*visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("Referrer-Policy", "same-origin") // a link's token stays here
		w.Header().Set("Cache-Control", "no-store")
		handle(s.newVisit(w, r))
	}
}

// signedIn serves users, and sends others to sign in.
func (s *site) signedIn(handle func(*visit)) http.HandlerFunc {
	return s.open(func(v *visit) {
		if err := v.identify(); err != nil {
			v.turnAway(err)
			return
		}
		handle(v)
	})
}
