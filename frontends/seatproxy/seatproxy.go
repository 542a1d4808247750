// Package seatproxy serves the protocols that ordinary programs in a seat speak: git's
// smart HTTP, an HTTP proxy, and model APIs without a key. It turns each request into a
// capability's call, and passes on nothing that the engine has not allowed and recorded.
package seatproxy

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/seat"
)

// Proxy is the handler.
type Proxy struct {
	// Caller returns an invoker, on an engine in this process, for whoever makes a request.
	Caller func(*http.Request) capability.Invoker
	// TLS replaces the system's trust settings for model APIs.
	TLS *tls.Config
}

// Wants reports whether r is for a Proxy, and not for the server that it shares a door with.
func Wants(r *http.Request) bool {
	return outbound(r) || strings.HasPrefix(r.URL.Path, seat.GitPath) || strings.HasPrefix(r.URL.Path, seat.ModelPath)
}

// outbound reports whether r names another server. Programs that ignore NO_PROXY name the relay itself.
func outbound(r *http.Request) bool {
	return r.Method == http.MethodConnect || r.URL.IsAbs() && r.URL.Host != seat.Relay
}

func (p Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A pack or a model's answer takes as long as it takes.
	control := http.NewResponseController(w)
	_, _ = control.SetReadDeadline(time.Time{}), control.SetWriteDeadline(time.Time{})
	switch invoker := p.Caller(r); {
	case r.Method == http.MethodConnect:
		tunnel(w, r, invoker)
	case outbound(r):
		p.forward(w, r, invoker)
	case strings.HasPrefix(r.URL.Path, seat.ModelPath):
		p.model(w, r, invoker)
	default:
		serveGit(w, r, invoker)
	}
}

// explain words a verdict for a program that knows no envelope.
func explain(err error) string {
	e := envelope.Classify(err, envelope.Failed)
	return fmt.Sprintf("mosaic: %s: %s [%s]", e.Status, e.Message, e.Code)
}

// refuse never answers 401 or 407, at which programs ask for a password.
func refuse(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	switch code := envelope.CodeOf(err); {
	case code == "policy.rate_limited":
		status = http.StatusTooManyRequests
	case code == "provider.not_found":
		status = http.StatusNotFound
	case envelope.StatusOf(err) == envelope.Denied, code == "provider.forbidden":
		status = http.StatusForbidden
	case envelope.StatusOf(err) == envelope.Invalid:
		status = http.StatusBadRequest
	}
	w.Header().Set("Mosaic-Refusal", envelope.CodeOf(err)) // few programs show the body of a refused CONNECT
	http.Error(w, explain(err), status)
}

// flusher passes each write on at once.
type flusher struct{ w http.ResponseWriter }

func (f flusher) Write(p []byte) (int, error) {
	n, err := f.w.Write(p)
	if err == nil {
		err = http.NewResponseController(f.w).Flush()
	}
	return n, err
}
