package fault

import (
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
)

// Proxy stands before one server, on loopback. It is safe for concurrent use.
type Proxy struct {
	// URL is the proxy's own address.
	URL string
	// Struck receives a value when a fault is about to answer, if there is room for one.
	Struck chan struct{}

	server   *httptest.Server
	upstream *httputil.ReverseProxy

	mu            sync.Mutex
	rules         []*rule
	calls, writes int
}

type rule struct {
	match func(*http.Request) bool
	fault Fault
	left  int // below zero, without end
}

// Always makes a rule of Inject last until Heal.
const Always = -1

// NewProxy starts a proxy to the server at target. It panics if that is no URL.
func NewProxy(target string) *Proxy {
	u, err := url.Parse(target)
	if err != nil {
		panic(err)
	}
	p := &Proxy{Struck: make(chan struct{}, 1), upstream: httputil.NewSingleHostReverseProxy(u)}
	p.upstream.ErrorLog = log.New(io.Discard, "", 0)
	p.upstream.Transport = &http.Transport{MaxIdleConnsPerHost: 32}
	p.server = httptest.NewServer(http.HandlerFunc(p.serve))
	p.URL = p.server.URL
	return p
}

// Close stops the proxy, which then refuses connections.
func (p *Proxy) Close() {
	p.server.CloseClientConnections()
	p.server.Close()
	p.upstream.Transport.(*http.Transport).CloseIdleConnections()
}

// IsWrite reports whether r is neither a GET nor a HEAD.
func IsWrite(r *http.Request) bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

// Inject applies f to the next requests that match, as many times as given. Of
// several rules, the oldest that matches applies. match runs under the proxy's lock.
func (p *Proxy) Inject(f Fault, times int, match func(*http.Request) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = append(p.rules, &rule{match, f, times})
}

// FailNextWrite applies f to the next write.
func (p *Proxy) FailNextWrite(f Fault) { p.Inject(f, 1, IsWrite) }

// FailReads applies f to every read until Heal.
func (p *Proxy) FailReads(f Fault) {
	p.Inject(f, Always, func(r *http.Request) bool { return !IsWrite(r) })
}

// LoseNextWrite applies f to the next write, and then fails every read until Heal, so
// that no read-back can tell what happened.
func (p *Proxy) LoseNextWrite(f Fault) {
	struck := false
	p.Inject(f, 1, func(r *http.Request) bool { struck = IsWrite(r); return struck })
	p.Inject(EmptyObject, Always, func(r *http.Request) bool { return struck && !IsWrite(r) })
}

// Heal removes every rule.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.rules = nil
}

// Calls returns how many requests the proxy has had.
func (p *Proxy) Calls() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.calls
}

// Writes returns how many of them were writes, forwarded or not.
func (p *Proxy) Writes() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.writes
}

func (p *Proxy) pick(r *http.Request) (Fault, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.calls++; IsWrite(r) {
		p.writes++
	}
	i := slices.IndexFunc(p.rules, func(rule *rule) bool { return rule.left != 0 && rule.match(r) })
	if i < 0 {
		return Fault{}, false
	}
	p.rules[i].left--
	return p.rules[i].fault, true
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	f, faulty := p.pick(r)
	if !faulty {
		p.upstream.ServeHTTP(w, r)
		return
	}
	// Only once the body is read does the server notice a client that leaves.
	body, _ := io.ReadAll(r.Body)
	upstream := httptest.NewRecorder()
	if f.Forwarded {
		forward := r.Clone(context.WithoutCancel(r.Context()))
		forward.Body = io.NopCloser(bytes.NewReader(body))
		p.upstream.ServeHTTP(upstream, forward)
	}
	select {
	case p.Struck <- struct{}{}:
	default:
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	f.Reply(w, r, upstream.Body.Bytes())
}
