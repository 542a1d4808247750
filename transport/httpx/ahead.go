package httpx

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"time"
)

// maxEarly is how long a connection may wait for its write. Servers close silent ones after a
// few seconds, and a write that meets such a close is uncertain.
const maxEarly = 2 * time.Second

// Ahead returns a client whose first write to the server at baseURL finds its fresh connection
// ready, since the handshakes go on while the caller reads. Unused, it is closed when ctx ends.
func (c *Client) Ahead(ctx context.Context, baseURL string) *Client {
	base, err := url.Parse(baseURL)
	if err != nil {
		return c // the request will say what is wrong
	}
	e := &early{fresh: c.fresh, base: base, began: time.Now(), conn: make(chan *http.ClientConn, 1)}
	go func() {
		defer close(e.conn)
		port := cmp.Or(base.Port(), map[string]string{"http": "80", "https": "443"}[base.Scheme])
		if conn, err := routedAs(c.fresh, base).NewClientConn(ctx, base.Scheme, net.JoinHostPort(base.Hostname(), port)); err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			e.conn <- conn
		}
	}()
	ahead := *c
	ahead.writes = withoutRedirects(e, c.options)
	return &ahead
}

// routedAs returns t with the proxy that a request to base would take. NewClientConn asks about
// the bare host, which misreads an IPv6 address and an entry of NO_PROXY that has a port.
func routedAs(t *http.Transport, base *url.URL) *http.Transport {
	if t.Proxy == nil {
		return t
	}
	routed := t.Clone()
	routed.Proxy = func(*http.Request) (*url.URL, error) { return t.Proxy(&http.Request{URL: base}) }
	return routed
}

// early sends one request on a connection that was made beforehand, and the others as usual.
type early struct {
	fresh *http.Transport
	base  *url.URL
	began time.Time
	conn  chan *http.ClientConn
}

func (e *early) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme != e.base.Scheme || req.URL.Host != e.base.Host {
		return e.fresh.RoundTrip(req)
	}
	select {
	case conn := <-e.conn:
		if conn != nil && req.Context().Err() == nil && time.Since(e.began) < maxEarly && conn.Reserve() == nil {
			// Only a transport reports this, and it is how send knows that the write may have left.
			httptrace.ContextClientTrace(req.Context()).GotConn(httptrace.GotConnInfo{})
			return conn.RoundTrip(req)
		}
	case <-req.Context().Done():
	}
	return e.fresh.RoundTrip(req)
}
