package httpx

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/matryer/is"
)

// The environment's proxy is read once for a process, and never applies to loopback, so
// this test stands in for a NO_PROXY that names a port.
func TestAWriteAheadTakesTheRouteOfAnyOther(t *testing.T) {
	named := func(name string) *url.URL {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Server", name) }))
		t.Cleanup(server.Close)
		return &url.URL{Scheme: "http", Host: server.Listener.Addr().String()}
	}
	is, forge, proxy := is.New(t), named("forge"), named("proxy")
	for _, want := range []string{"forge", "proxy"} {
		client := New(Options{})
		client.fresh.Proxy = func(req *http.Request) (*url.URL, error) {
			if (req.URL.Host == forge.Host) == (want == "proxy") {
				return proxy, nil
			}
			return nil, nil
		}
		reply, err := client.Ahead(t.Context(), forge.String()).Write(t.Context(), Request{Method: http.MethodPost, URL: forge.String()})
		is.NoErr(err)
		is.Equal(reply.Header.Get("Server"), want)
	}
}
