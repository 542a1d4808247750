package daemon

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/engine"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
)

// These tests run mosaicd's server on pipes, under testing/synctest's clock.

const moment = time.Millisecond

// pipes is a listener.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if c, open := <-p; open {
		return c, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

// errand reports that it has begun, takes its time, and returns so many bytes.
type errand struct {
	Takes time.Duration `json:"takes" role:"argument"`
	Bytes int           `json:"bytes" role:"argument"`
}

type load struct {
	Text string `json:"text"`
}

func errandOf(id string, effect capability.Effect) capability.Entry {
	return capability.Define(capability.Spec{ID: id, Summary: "Run an errand", Effect: effect, Timeout: time.Hour},
		func(ctx context.Context, _ capability.None, in errand) (load, error) {
			capability.Current(ctx).Progress("begun")
			capability.Pause(ctx, in.Takes)
			return load{strings.Repeat("a", in.Bytes)}, ctx.Err()
		})
}

func (e errand) as(id string) string {
	return fmt.Sprintf(`{"request": {"schemaVersion": 1, "capabilityId": %q, "arguments": {"takes": "%s", "bytes": %d}}}`, id, e.Takes, e.Bytes)
}

type porch struct {
	*is.I
	t     *testing.T
	pipes pipes
	stop  func() error
}

// newPorch serves the capabilities t.read and t.write. /echo stands for a protocol with a handler of its own.
func newPorch(t *testing.T) porch {
	db, rules := storetest.OnSQLite(t), policy.New(policy.Document{}, 1)
	trail, err := db.Trail(t.Context(), make([]byte, 32))
	is.New(t).NoErr(err)
	catalog := capability.NewCatalog().With(errandOf("t.read", capability.Read), errandOf("t.write", capability.BoundedMutation))
	api := httpapi.New(engine.New(engine.Config{
		Catalog: catalog, Policy: func() *policy.Policy { return rules }, Ledger: db.Ledger(), Trail: trail, Ports: capability.Ports{capability.Supply(capability.None{})},
	}), catalog, func(*http.Request) (policy.Actor, error) {
		return policy.Actor{Kind: policy.Operator, Name: "root"}, nil
	})
	mux := http.NewServeMux()
	mux.Handle("/v1/", api)
	mux.Handle("/echo", api.Admit(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	})))

	calls, endCalls := context.WithCancel(t.Context())
	d := &Daemon{log: slog.New(slog.DiscardHandler)}
	d.doors = newDoors(calls, mux, d.log)
	d.doors.server.Protocols = protocols(true, true)
	p := porch{is.New(t), t, make(pipes), func() error { return d.doors.drain(endCalls) }}
	d.serve(&door{Listener: p.pipes})
	t.Cleanup(func() { p.NoErr(p.stop()) })
	return p
}

func protocols(one, two bool) *http.Protocols {
	p := new(http.Protocols)
	p.SetHTTP1(one)
	p.SetUnencryptedHTTP2(two)
	return p
}

func (p porch) dial() net.Conn {
	near, far := net.Pipe()
	p.pipes <- far
	p.t.Cleanup(func() { _ = near.Close() })
	return near
}

// post sends a request whose last byte is late, and returns where its reply will be.
func (p porch) post(path, body string, late time.Duration) net.Conn {
	conn, last := p.dial(), len(body)-1
	_, err := fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: mosaicd\r\nContent-Length: %d\r\n\r\n%s", path, len(body), body[:last])
	p.NoErr(err)
	time.Sleep(late)
	go func() { _, _ = io.WriteString(conn, body[last:]) }() // the server may have given up
	return conn
}

func take(conn net.Conn) ([]byte, error) {
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	return io.ReadAll(res.Body)
}

// verdict returns the error in a reply's envelope.
func (p porch) verdict(conn net.Conn) error {
	var res envelope.Raw
	body, err := take(conn)
	p.NoErr(err)
	p.NoErr(json.Unmarshal(body, &res))
	return res.Err()
}

// allowances holds the time that a request or a reply gets, by its size.
var allowances = map[int]time.Duration{1000: 10 * time.Second, 2 << 20: 12 * time.Second}

func TestARequestOrAReplyHasTenSecondsAndOneForEachMiB(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPorch(t)
		for size, limit := range allowances {
			padded := errand{}.as("t.read") + strings.Repeat(" ", size)
			p.NoErr(p.verdict(p.post("/v1/invoke", padded, limit-moment)))
			err := p.verdict(p.post("/v1/invoke", padded, limit+moment))
			p.Equal(envelope.CodeOf(err), "request.incomplete")
			p.True(strings.Contains(err.Error(), "within "+limit.String()))

			for path, body := range map[string]string{"/v1/invoke": errand{Bytes: size}.as("t.read"), "/echo": padded} {
				for _, pause := range []time.Duration{limit - moment, limit + moment} {
					conn := p.post(path, body, 0)
					time.Sleep(pause)
					reply, err := take(conn)
					p.Equal(err == nil && len(reply) > size, pause < limit)
				}
			}
		}
	})
}

// HTTP/2, which the gateway speaks with TLS, ends a stream at its deadline even if nothing is being written.
func TestTheTimeForAReplyDoesNotRunWhileACallWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPorch(t)
		for _, two := range []bool{false, true} {
			client := &http.Transport{Protocols: protocols(!two, two), DialContext: func(context.Context, string, string) (net.Conn, error) { return p.dial(), nil }}
			for _, accept := range []string{"application/json", envelope.StreamType} {
				req, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://mosaicd/v1/invoke", strings.NewReader(errand{Takes: 5 * time.Minute}.as("t.read")))
				req.Header.Set("Accept", accept)
				res, err := client.RoundTrip(req)
				p.NoErr(err)
				body, err := io.ReadAll(res.Body)
				p.NoErr(err)
				p.NoErr(res.Body.Close())
				p.True(strings.Contains(string(body), `"status":"succeeded"`) && (res.ProtoMajor == 2) == two)
			}
			client.CloseIdleConnections()
		}
	})
}

// stopping begins an errand, and at once stops the server. It returns the errors of both.
func stopping(t *testing.T, id string, takes time.Duration) (ofCall, ofStop error) {
	synctest.Test(t, func(t *testing.T) {
		p, stopped := newPorch(t), make(chan error)
		conn := p.post("/v1/invoke", errand{Takes: takes}.as(id), 0)
		synctest.Wait()
		go func() { stopped <- p.stop() }()
		ofCall, ofStop = p.verdict(conn), <-stopped
	})
	return ofCall, ofStop
}

func TestReadsHaveTwoSecondsOnceItIsStopping(t *testing.T) {
	for takes, want := range map[time.Duration]string{2*time.Second - moment: "", 2*time.Second + moment: "call.cancelled"} {
		ofCall, ofStop := stopping(t, "t.read", takes)
		is.New(t).Equal(envelope.CodeOf(ofCall), want)
		is.New(t).NoErr(ofStop)
	}
}

func TestWritesHaveThreeMinutesOnceItIsStopping(t *testing.T) {
	is := is.New(t)
	ofCall, ofStop := stopping(t, "t.write", 3*time.Minute-time.Second) // the server looks twice a second
	is.NoErr(ofCall)
	is.NoErr(ofStop)
	_, ofStop = stopping(t, "t.write", 3*time.Minute+moment)
	is.True(ofStop != nil && strings.Contains(ofStop.Error(), "after 3m0s"))
}
