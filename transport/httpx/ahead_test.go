package httpx_test

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/httpx"
)

// watched returns a TLS server, and a channel for each state that its connections reach.
func watched(t *testing.T) (*httptest.Server, *httpx.Client, map[http.ConnState]chan net.Conn) {
	states := map[http.ConnState]chan net.Conn{http.StateNew: make(chan net.Conn, 9), http.StateClosed: make(chan net.Conn, 9)}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Peer", r.RemoteAddr) }))
	server.Config.ConnState = func(conn net.Conn, state http.ConnState) {
		if states[state] != nil {
			states[state] <- conn
		}
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return server, httpx.New(httpx.Options{TLS: server.Client().Transport.(*http.Transport).TLSClientConfig}), states
}

func TestAConnectionMadeAheadCarriesOneWrite(t *testing.T) {
	is := is.New(t)
	server, client, states := watched(t)
	client = client.Ahead(t.Context(), server.URL)
	ahead := (<-states[http.StateNew]).RemoteAddr().String()
	for _, first := range []bool{true, false} {
		reply, err := client.Write(t.Context(), httpx.Request{Method: http.MethodPost, URL: server.URL})
		is.NoErr(err)
		is.Equal(reply.Header.Get("Peer") == ahead, first)
	}
}

func TestAnUnusedConnectionEndsWithItsCall(t *testing.T) {
	server, client, states := watched(t)
	ctx, cancel := context.WithCancel(t.Context())
	client.Ahead(ctx, server.URL)
	opened := <-states[http.StateNew]
	cancel()
	is.New(t).Equal(<-states[http.StateClosed], opened)
}

func TestAWriteAheadKeepsItsVerdicts(t *testing.T) {
	is := is.New(t)
	client, proxy := setUp(t)
	write := httpx.Request{Method: http.MethodPost, URL: proxy.URL}
	var seen atomic.Int32
	proxy.Inject(fault.Drop, 1, func(*http.Request) bool { seen.Add(1); return true })
	_, err := client.Ahead(t.Context(), proxy.URL).Write(t.Context(), write)
	is.Equal(envelope.StatusOf(err), envelope.Uncertain)
	is.Equal(seen.Load(), int32(1))

	proxy.Close()
	_, err = client.Ahead(t.Context(), proxy.URL).Write(t.Context(), write)
	is.Equal(envelope.StatusOf(err), envelope.Unavailable)
}
