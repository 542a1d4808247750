// Package giteatest starts a throwaway Gitea on loopback, real or simulated, and seeds
// it through its API.
package giteatest

import (
	"crypto/rand"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"github.com/mosaicstack/mosaic/adapter/gitea/simulator"
	"github.com/mosaicstack/mosaic/capability/redact"
)

// The accounts of every server. Alice and Bob can write to each repository, and
// AliceIssuesOnly is a token of Alice's with the scope write:issue alone.
const (
	Admin           = "root-admin"
	Alice           = "alice"
	Bob             = "bob"
	AliceIssuesOnly = "alice-issues-only"
	// Org owns every repository.
	Org = "acme"
)

// DefaultPageCap is the most rows that Gitea serves a page, unless configured otherwise.
const DefaultPageCap = 50

// Server is a running forge. It is safe for concurrent use.
type Server struct {
	URL string
	// Tokens holds each account's token.
	Tokens map[string]redact.Secret
	// Real says that it is Gitea itself.
	Real bool
	// Stop ends the server.
	Stop func()

	repos atomic.Int64
}

// Simulate starts the simulator.
func Simulate(pageCap int) *Server {
	s := &Server{Tokens: map[string]redact.Secret{}}
	accounts := map[string]simulator.Account{}
	for _, account := range []string{Admin, Alice, Bob, AliceIssuesOnly} {
		token := strings.ToLower(rand.Text())
		login, narrow := strings.CutSuffix(account, "-issues-only")
		s.Tokens[account], accounts[token] = redact.Secret(token), simulator.Account{Login: login, IssuesOnly: narrow, Owner: account == Admin}
	}
	server := httptest.NewServer(simulator.New(accounts, pageCap))
	s.URL, s.Stop = server.URL, server.Close
	return s
}
