package httpapi

import (
	"context"
	"net/http"
	"sync"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/policy"
)

// escort ends the reply to a write that streams, once its caller is signed out, banned or
// demoted. Such a write outlives its request's context, and would go on talking.
type escort struct {
	*API
	r     *http.Request
	actor policy.Actor
	call  envelope.Request

	mu  sync.Mutex
	out *reply // nil once it has had its result
}

// check sends the last line if the request's credentials no longer mean what they did.
func (e *escort) check() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.out == nil {
		return
	}
	if now, err := e.identify(e.r); envelope.StatusOf(err) == envelope.Denied || err == nil && now != e.actor {
		ended := envelope.Uncertain.New("identity.ended", "your session or your access ended during this call, so the rest is not shown; sign in again to see what became of it")
		e.out.result(e.engine.Refuse(context.WithoutCancel(e.r.Context()), e.actor, e.call, ended))
		_ = http.NewResponseController(e.out.w).Flush() // the handler stays until the write is done
		e.out = nil
	}
}

func (e *escort) progress(p envelope.Progress) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.out == nil {
		return context.Canceled
	}
	return e.out.progress(p)
}

func (e *escort) result(res envelope.Raw) {
	e.check()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.out != nil {
		e.out.result(res)
		e.out = nil
	}
}
