package mcp

import (
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// MaxSessions is how many sessions one caller may have open. Clients often leave without
// closing theirs, so a new one ends the oldest, and is not refused.
const MaxSessions = 256

// sessions keeps each caller within MaxSessions.
type sessions struct {
	server *sdk.Server

	mu sync.Mutex
	// ids holds each caller's, oldest first. Some may have ended.
	ids map[string][]string
}

// opened notes a caller's new session, and returns the one that must make way for it, if any.
func (s *sessions) opened(caller, id string) (oldest *sdk.ServerSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ids := append(slices.Clip(s.ids[caller]), id)
	if len(ids) > MaxSessions {
		open := map[string]*sdk.ServerSession{}
		for session := range s.server.Sessions() {
			open[session.ID()] = session
		}
		if ids = slices.DeleteFunc(ids, func(id string) bool { return open[id] == nil }); len(ids) > MaxSessions {
			oldest, ids = open[ids[0]], ids[1:]
		}
	}
	s.ids[caller] = ids
	return oldest
}
