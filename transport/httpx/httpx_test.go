package httpx_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

func setUp(t *testing.T) (*httpx.Client, *fault.Proxy) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "0123456789") }))
	proxy := fault.NewProxy(server.URL)
	t.Cleanup(func() { proxy.Close(); server.Close() })
	return httpx.New(httpx.Options{}), proxy
}

func always(*http.Request) bool { return true }

func TestAReadOutlastsAPassingFault(t *testing.T) {
	for _, f := range []fault.Fault{fault.Drop, fault.BadGateway, fault.HalfBody.After()} {
		is := is.New(t)
		client, proxy := setUp(t)
		proxy.Inject(f, 1, always)
		reply, err := client.Read(t.Context(), httpx.Request{URL: proxy.URL})
		is.NoErr(err)
		is.Equal(string(reply.Body), "0123456789")
	}
}

func TestAReadGivesUpInTime(t *testing.T) {
	is := is.New(t)
	client, proxy := setUp(t)
	proxy.Inject(fault.TooManyRequests, 1, always)
	reply, err := client.Read(t.Context(), httpx.Request{URL: proxy.URL})
	is.True(err == nil && proxy.Calls() == 1) // a minute is too long to wait
	is.True(strings.Contains(reply.Refusal(false).Message, "wait 60 s"))

	proxy.FailReads(fault.Hang)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = client.Read(ctx, httpx.Request{URL: proxy.URL + "/?token=CANARY"})
	is.True(envelope.CodeOf(err) == "provider.timeout" && !strings.Contains(err.Error(), "CANARY"))
}

func TestRepliesAreBounded(t *testing.T) {
	is := is.New(t)
	client, proxy := setUp(t)
	_, err := client.Read(t.Context(), httpx.Request{URL: proxy.URL, MaxReply: 10})
	is.NoErr(err)
	endless := fault.Fault{Reply: func(w http.ResponseWriter, _ *http.Request, _ []byte) {
		for err := error(nil); err == nil; {
			_, err = w.Write(make([]byte, 4096))
		}
	}}
	proxy.Inject(endless, fault.Always, always)
	_, err = client.Read(t.Context(), httpx.Request{URL: proxy.URL, MaxReply: 1 << 20})
	is.Equal(envelope.CodeOf(err), "provider.too_large")
	_, err = client.Write(t.Context(), httpx.Request{Method: http.MethodPost, URL: proxy.URL, MaxReply: 1 << 20})
	is.Equal(envelope.StatusOf(err), envelope.Uncertain)
}

func TestAWriteIsUnsentOnlyWithoutAConnection(t *testing.T) {
	is := is.New(t)
	client, proxy := setUp(t)
	write := httpx.Request{Method: http.MethodPost, URL: proxy.URL, Header: http.Header{"Idempotency-Key": {"k"}}}
	_, err := client.Write(t.Context(), write) // Go would replay the next on this connection
	is.NoErr(err)
	proxy.FailNextWrite(fault.Drop.After())
	_, err = client.Write(t.Context(), write)
	is.True(envelope.StatusOf(err) == envelope.Uncertain && proxy.Writes() == 2)
	proxy.Close()
	_, err = client.Write(t.Context(), write)
	is.True(envelope.StatusOf(err) == envelope.Unavailable && envelope.Classify(err, "").Retryable)
}
