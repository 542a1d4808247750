// Package woodpeckertest is a mock of the part of Woodpecker's API that mosaic uses. It
// follows the handlers in Woodpecker 3's source, and has not been held to a running server.
package woodpeckertest

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability/redact"
)

// repoID is the id of the one repository.
const repoID = 7

// Server is a running mock with one repository. It is safe for concurrent use.
type Server struct {
	*httptest.Server
	Token redact.Secret

	repo      string
	mu        sync.Mutex
	pipelines []*pipeline // number n is at n-1
	settings  Settings
}

// Settings says what the repository allows.
type Settings struct {
	// NoDeployments turns "Allow deployments" off.
	NoDeployments bool
	// NoManualRuns makes every workflow's `when` reject a run that is started by hand.
	NoManualRuns bool
}

// Start starts a mock on loopback for the repository with the given owner/name. The caller must Close it.
func Start(repo string) *Server {
	s := &Server{Token: redact.Secret(rand.Text()), repo: repo}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>Woodpecker</title>")
	})
	for pattern, handle := range map[string]http.HandlerFunc{
		"GET /api/repos/lookup/{name...}":  s.lookup,
		"GET ~/pipelines":                  s.list,
		"POST ~/pipelines":                 s.create,
		"GET ~/pipelines/{number}":         s.on(func(w http.ResponseWriter, _ *http.Request, p *pipeline) { reply(w, p) }),
		"POST ~/pipelines/{number}":        s.on(s.restart),
		"POST ~/pipelines/{number}/cancel": s.on(cancel),
		"GET ~/logs/{number}/{step}":       s.on(logs),
	} {
		mux.HandleFunc(strings.Replace(pattern, "~", "/api/repos/"+strconv.Itoa(repoID), 1), s.signedIn(handle))
	}
	s.Server = httptest.NewServer(mux)
	return s
}

// Configure replaces the repository's settings.
func (s *Server) Configure(settings Settings) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings = settings
}

func (s *Server) signedIn(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+s.Token.Reveal() {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		handle(w, r)
	}
}

func (s *Server) on(handle func(http.ResponseWriter, *http.Request, *pipeline)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if n, _ := strconv.Atoi(r.PathValue("number")); n >= 1 && n <= len(s.pipelines) {
			handle(w, r, s.pipelines[n-1])
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}
}

func reply(w http.ResponseWriter, body any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(w, body) // the client may have left
}

func (s *Server) lookup(w http.ResponseWriter, r *http.Request) {
	if !strings.EqualFold(r.PathValue("name"), s.repo) {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	reply(w, struct {
		ID       int    `json:"id"`
		FullName string `json:"full_name"`
	}{repoID, s.repo})
}
