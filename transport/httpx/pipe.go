package httpx

import (
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Pipe is Stream for a request whose body, in place of r.Body, is too large to hold.
// It always uses a fresh connection.
func (c *Client) Pipe(ctx context.Context, r Request, body io.Reader) (*http.Response, error) {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(traced, r.Method, r.URL, body)
	if err != nil {
		return nil, badRequest()
	}
	req.Header = r.Header
	res, err := c.writes.Do(req)
	if err != nil && connected.Load() {
		return nil, lost(ctx, req.URL.Host, err)
	}
	if err != nil {
		code, what := describe(ctx, err)
		return nil, envelope.Unavailable.New(code, "nothing was sent to %s: %s; check the server", req.URL.Host, what).Retry()
	}
	return res, nil
}
