package httpx

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"github.com/mosaicstack/mosaic/capability/envelope"
)

// longestWait is the longest Retry-After that a read sits out.
const longestWait = 5 * time.Second

var errTooLarge = errors.New("the reply is too large")

// Read makes a request that changes nothing, up to three times within ctx's deadline.
// Its errors are Unavailable, or Failed for a reply that is too large.
func (c *Client) Read(ctx context.Context, r Request) (Reply, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), r.URL, nil)
	if err == nil && r.Body != nil {
		err = req.SetBody(r.Body)
	}
	if err != nil {
		return Reply{}, badRequest()
	}
	if r.Header != nil {
		req.Header = r.Header
	}
	// Reading the body here makes one that is cut short a reason to try again.
	var reply Reply
	req.SetResponseHandler(func(res *http.Response) (err error) {
		reply, err = collect(res, r.MaxReply)
		return err
	})
	res, err := c.reads.Do(req)
	if res != nil {
		defer res.Body.Close()
	}
	if err == nil && reply.Status == 0 { // the retries ran out
		reply, err = collect(res, r.MaxReply)
	}
	switch {
	case errors.Is(err, errTooLarge):
		return Reply{}, envelope.Failed.New("provider.too_large", "%s sent more than %d MiB in one reply; ask for less", req.URL.Host, cmp.Or(r.MaxReply, DefaultMaxReply)>>20)
	case err != nil:
		code, what := describe(ctx, err)
		return Reply{}, envelope.Unavailable.New(code, "cannot read from %s: %s; check the server, or run `mosaic doctor`", req.URL.Host, what).Retry()
	}
	return reply, nil
}

func worthRetrying(ctx context.Context, res *http.Response, err error) (bool, error) {
	if errors.Is(err, errTooLarge) {
		return false, err
	}
	if res != nil {
		wait := retryablehttp.DefaultBackoff(0, 0, 0, res)
		if deadline, ok := ctx.Deadline(); wait > longestWait || ok && wait > time.Until(deadline) {
			return false, nil
		}
	}
	return retryablehttp.DefaultRetryPolicy(ctx, res, err)
}

func collect(res *http.Response, limit int64) (Reply, error) {
	limit = cmp.Or(limit, DefaultMaxReply)
	if res.ContentLength > limit {
		return Reply{}, errTooLarge
	}
	body := bytes.NewBuffer(make([]byte, 0, max(res.ContentLength, 0)+bytes.MinRead))
	if n, err := body.ReadFrom(io.LimitReader(res.Body, limit+1)); err != nil {
		return Reply{}, err
	} else if n > limit {
		return Reply{}, errTooLarge
	}
	return Reply{res.StatusCode, res.Header, body.Bytes()}, nil
}
