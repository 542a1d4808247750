package httpx_test

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/transport/httpx"
)

// busy is a provider that asks its first caller to come back later.
type busy struct {
	retryAfter string
	calls      int
}

func (b *busy) RoundTrip(*http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if b.calls++; b.calls == 1 {
		w.Header().Set("Retry-After", b.retryAfter)
		w.WriteHeader(http.StatusTooManyRequests)
	}
	return w.Result(), nil
}

func TestAReadSitsOutFiveSecondsAndNoMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		is := is.New(t)
		date := func(in time.Duration) string { return time.Now().Add(in).UTC().Format(http.TimeFormat) }
		read := func(retryAfter string) (httpx.Reply, time.Duration) {
			provider, began := &busy{retryAfter: retryAfter}, time.Now()
			client := httpx.New(httpx.Options{Wrap: func(http.RoundTripper) http.RoundTripper { return provider }})
			reply, err := client.Read(t.Context(), httpx.Request{URL: "http://forge.example.test"})
			is.NoErr(err)
			return reply, time.Since(began)
		}
		for _, retryAfter := range []string{date(5 * time.Second), "5"} {
			reply, waited := read(retryAfter)
			is.True(reply.OK())
			is.Equal(waited, 5*time.Second)
		}
		for _, retryAfter := range []string{date(6 * time.Second), "6"} {
			reply, waited := read(retryAfter)
			is.Equal(reply.Refusal(false).Code, "provider.rate_limited")
			is.Equal(waited, time.Duration(0))
		}
	})
}
