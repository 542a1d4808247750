package mcp

import (
	"context"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
)

// MaxMessage is the most bytes in a message: room for the largest input, in base64.
const MaxMessage = 48 << 20

// idleLimit is how long a session lasts without a message.
const idleLimit = 30 * time.Minute

// Caller says who made an HTTP request, and gives the Invoker for them.
type Caller func(*http.Request) (name string, invoker capability.Invoker)

const (
	// callerKey names the Invoker among a request's token info.
	callerKey     = "invoker"
	sessionHeader = "Mcp-Session-Id"
)

// Handler serves streamable HTTP to callers whom its own caller has let in. Each message
// runs as whoever sent it, and a session belongs to whoever opened it. stop ends all sessions.
func Handler(config Config, caller Caller) (handler http.Handler, stop func(), _ error) {
	server, err := NewServer(config)
	if err != nil {
		return nil, nil, err
	}
	streams := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		SessionTimeout: idleLimit, MaxRequestBodyBytes: MaxMessage,
		// The gateway checks the host itself, and knows when a proxy is in front.
		DisableLocalhostProtection: true,
	})
	// This middleware is the SDK's only way to tie a session to its user.
	bound := auth.RequireBearerToken(func(_ context.Context, _ string, r *http.Request) (*auth.TokenInfo, error) {
		name, invoker := caller(r.Context().Value(originalKey{}).(*http.Request))
		return &auth.TokenInfo{UserID: name, Expiration: time.Now().Add(time.Hour), Extra: map[string]any{callerKey: invoker}}, nil
	}, nil)(streams)
	open := &sessions{server: server, ids: map[string][]string{}}
	handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		control, admitted := http.NewResponseController(w), r.Clone(context.WithValue(r.Context(), originalKey{}, r))
		_ = control.SetWriteDeadline(time.Time{}) // a stream, or a tool that waits, outlasts the server's limits
		_ = control.SetReadDeadline(time.Time{})
		admitted.Header.Set("Authorization", "Bearer admitted")
		bound.ServeHTTP(w, admitted)
		if id := w.Header().Get(sessionHeader); id != "" && r.Header.Get(sessionHeader) == "" {
			name, _ := caller(r)
			if oldest := open.opened(name, id); oldest != nil {
				go oldest.Close() // which waits for its calls
			}
		}
	})
	return handler, func() {
		for session := range server.Sessions() {
			_ = session.Close()
		}
	}, nil
}

type originalKey struct{}

// invokerOf returns the Invoker of whoever sent a message.
func (s *server) invokerOf(req sdk.Request) capability.Invoker {
	if extra := req.GetExtra(); extra != nil && extra.TokenInfo != nil {
		return extra.TokenInfo.Extra[callerKey].(capability.Invoker)
	}
	return s.invoker
}
