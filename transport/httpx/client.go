// Package httpx is HTTP with verdicts: reads are retried, and a write goes out at
// most once. Its errors never hold a header, a query or a body.
package httpx

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// DefaultMaxReply is the most bytes of one reply that are read, unless a Request says otherwise.
const DefaultMaxReply = 64 << 20

// Options adjusts a Client. The zero value suits the open network.
type Options struct {
	// Dial replaces TCP and the environment's proxy, as for a Unix socket.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// TLS replaces the system's trust settings.
	TLS *tls.Config
	// Wrap, if set, goes around each transport, as for tracing.
	Wrap func(http.RoundTripper) http.RoundTripper
}

// Client keeps connections warm for reads, and makes a fresh one for each write. It
// follows no redirect, and is safe for concurrent use.
type Client struct {
	reads  *retryablehttp.Client
	writes *http.Client

	pooled, fresh *http.Transport
	options       Options
}

// New returns a client. It opens nothing.
func New(options Options) *Client {
	pooled := transport(options)
	pooled.ForceAttemptHTTP2 = true
	pooled.MaxIdleConnsPerHost, pooled.IdleConnTimeout = 128, 90*time.Second

	// Go replays a request on a reused HTTP/1 connection, and on HTTP/2 whatever the method.
	fresh := transport(options)
	fresh.DisableKeepAlives, fresh.Protocols = true, new(http.Protocols)
	fresh.Protocols.SetHTTP1(true)

	return &Client{
		pooled: pooled, fresh: fresh, options: options,
		writes: withoutRedirects(fresh, options),
		reads: &retryablehttp.Client{
			HTTPClient: withoutRedirects(pooled, options), CheckRetry: worthRetrying, Backoff: retryablehttp.DefaultBackoff,
			RetryMax: 2, RetryWaitMin: 100 * time.Millisecond, RetryWaitMax: time.Second,
			ErrorHandler: retryablehttp.PassthroughErrorHandler,
		},
	}
}

func transport(options Options) *http.Transport {
	t := &http.Transport{
		DialContext: options.Dial, TLSClientConfig: options.TLS.Clone(),
		TLSHandshakeTimeout: 10 * time.Second, MaxResponseHeaderBytes: 256 << 10,
	}
	if options.Dial == nil {
		t.DialContext, t.Proxy = (&net.Dialer{Timeout: 10 * time.Second}).DialContext, http.ProxyFromEnvironment
	}
	return t
}

func withoutRedirects(t http.RoundTripper, options Options) *http.Client {
	if options.Wrap != nil {
		t = options.Wrap(t)
	}
	return &http.Client{Transport: t, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// Close drops the idle connections.
func (c *Client) Close() { c.pooled.CloseIdleConnections() }

// Request is one HTTP request. Its context must carry a deadline.
type Request struct {
	Method, URL string
	Header      http.Header
	Body        []byte
	// MaxReply replaces DefaultMaxReply.
	MaxReply int64
}

// Reply is a whole response, of any status.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// OK reports whether the status is 2xx.
func (r Reply) OK() bool { return r.Status/100 == 2 }

// Standard returns a client for a library that makes its own requests. It has warm
// connections and this client's trust, and neither retries nor follows redirects.
func (c *Client) Standard(timeout time.Duration) *http.Client {
	client := *c.reads.HTTPClient
	client.Timeout = timeout
	return &client
}
