package httpx

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Write sends a request once. Its error is Unavailable only if no connection was
// made; anything that goes wrong after that is Uncertain.
func (c *Client) Write(ctx context.Context, r Request) (Reply, error) {
	res, err := send(ctx, c.writes, r, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, err
	}
	defer res.Body.Close()
	reply, err := collect(res, r.MaxReply)
	if err != nil {
		return Reply{}, lost(ctx, res.Request.URL.Host, err)
	}
	return reply, nil
}

// Stream sends a request once, with Write's verdicts, and leaves the body to the
// caller to bound and close. Only a request that is safe to repeat may use a warm
// connection.
func (c *Client) Stream(ctx context.Context, r Request, warm bool) (*http.Response, error) {
	if warm {
		return send(ctx, c.reads.HTTPClient, r, bytes.NewReader(r.Body))
	}
	return send(ctx, c.writes, r, bytes.NewReader(r.Body))
}

// Pipe is Stream for a request whose body, in place of r.Body, is too large to hold.
// It always uses a fresh connection.
func (c *Client) Pipe(ctx context.Context, r Request, body io.Reader) (*http.Response, error) {
	return send(ctx, c.writes, r, body)
}

func send(ctx context.Context, client *http.Client, r Request, body io.Reader) (*http.Response, error) {
	var connected atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	req, err := http.NewRequestWithContext(traced, r.Method, r.URL, body)
	if err != nil {
		return nil, badRequest()
	}
	if r.Header != nil {
		req.Header = r.Header
	}
	res, err := client.Do(req)
	switch {
	case err == nil:
		return res, nil
	case connected.Load():
		return nil, lost(ctx, req.URL.Host, err)
	}
	code, what := describe(ctx, err)
	return nil, envelope.Unavailable.New(code, "nothing was sent to %s: %s; check the server, or run `mosaic doctor`", req.URL.Host, what).Retry()
}

func lost(ctx context.Context, host string, err error) error {
	_, what := describe(ctx, err)
	return envelope.Uncertain.New("provider.no_reply", "the request went to %s, but no whole reply came: %s", host, what)
}
