//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/socket"
)

const (
	whoamiCall    = `{"request": {"schemaVersion": 1, "capabilityId": "identity.whoami"}}`
	mcpInitialize = `{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "e2e", "version": "1"}}}`
)

// asSeat sends a call to the socket of the seat dev, with no client's checks before it.
func (r *rig) asSeat(call envelope.Invocation) envelope.Raw {
	body, _ := json.Marshal(call)
	client := httpx.New(httpx.Options{Dial: socket.Dialer(r.brokered().State.SeatSocket("dev"))})
	defer client.Close()
	reply, err := client.Write(r.t.Context(), httpx.Request{Method: http.MethodPost, URL: "http://mosaicd/v1/invoke", Body: body})
	is.New(r.t).NoErr(err)
	return envelopeIn(call.Request, reply.Body)
}

// send makes a request to the gateway as its admin. header holds names and values in turn.
func (r *rig) send(method, path string, body io.Reader, header ...string) (res *http.Response, text string) {
	token := r.admin()
	req, _ := http.NewRequestWithContext(r.t.Context(), method, r.daemon.URL()+path, body)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Expect": {"100-continue"}}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	res, err := bearer(token).RoundTrip(req)
	is.New(r.t).NoErr(err)
	defer res.Body.Close()
	all, _ := io.ReadAll(res.Body) // the status is enough
	return res, string(all)
}

// post is send for a probe.
func (r *rig) post(path string, body io.Reader, header ...string) string {
	if res, text := r.send(http.MethodPost, path, body, header...); res.StatusCode != http.StatusOK { //nolint:bodyclose // send has
		return fmt.Sprint(res.StatusCode, " ", text)
	}
	return ""
}

// get returns the body of a page.
func (r *rig) get(path string, header ...string) string {
	res, text := r.send(http.MethodGet, path, nil, header...) //nolint:bodyclose // send has
	is.New(r.t).Equal(res.StatusCode, http.StatusOK)
	return text
}

// socketIO opens a Socket.IO session, and returns the path to poll and to post to.
func (r *rig) socketIO() string {
	const path = "/socket.io/?EIO=4&transport=polling"
	return path + "&sid=" + regexp.MustCompile(`"sid":"([^"]+)"`).FindStringSubmatch(r.get(path))[1]
}

// chunked hides a body's length.
func chunked(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

func httpProbes() map[string]probe {
	either := func(path, message string) probe {
		return probe{try: func(r *rig, n int) string {
			known, unknown := r.post(path, strings.NewReader(spaced(message, n))), r.post(path, chunked(spaced(message, n)))
			is.New(r.t).Equal(known == "", unknown == "")
			return known + unknown
		}}
	}
	return map[string]probe{
		"A request":           either("/v1/invoke", whoamiCall),
		"A message to `/mcp`": either("/mcp", mcpInitialize),
		"One caller's requests of over 64 KiB at a time, REST and MCP together": {try: probeBudget},
		"A request's headers": {slack: 8 << 10, try: func(r *rig, n int) string { // Go's server allows for its buffer
			return r.post("/v1/invoke", strings.NewReader(whoamiCall), "X-Padding", letters(n))
		}},
		"A sign-in's body": {try: func(r *rig, n int) string {
			return r.post("/api/auth/sign-in/email", strings.NewReader(spaced(fmt.Sprintf(`{"email": "root@example.test", "password": %q}`, rootPassword), n)))
		}},
		"A Socket.IO message": {try: func(r *rig, n int) string {
			return r.post(r.socketIO(), strings.NewReader(padded(`40/chat,{"a":"%s"}`, n)), "Content-Type", "text/plain")
		}},
		"Calls under way on one Socket.IO socket": {try: probeSocketCalls},
		"Connections to one socket": {try: func(r *rig, n int) string {
			return r.connect(n, "unix", r.brokered().State.SeatSocket("dev"))
		}},
		"Connections to the TCP port †": {try: probeVisitors},
		"One caller's MCP sessions":     {try: probeSessions},
	}
}

// probeBudget has a REST call hold half of n while it waits, and sends the rest to /mcp.
func probeBudget(r *rig, n int) string {
	token, wait := r.admin(), `{"request": {"schemaVersion": 1, "capabilityId": "audit.event.list", "arguments": {"follow": true}}}`
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.daemon.URL()+"/v1/invoke", strings.NewReader(spaced(wait, n/2)))
	req.Header.Set("Accept", envelope.StreamType)
	holding, err := bearer(token).RoundTrip(req) // it returns with the first event
	is.New(r.t).NoErr(err)
	defer holding.Body.Close()
	is.New(r.t).Equal(holding.StatusCode, http.StatusOK)
	return r.post("/mcp", strings.NewReader(spaced(mcpInitialize, n-n/2)))
}

// probeSocketCalls sends messages whose replies do not end.
func probeSocketCalls(r *rig, n int) string {
	r.brokered().addModels()
	path := r.socketIO()
	emit := func(packet string) {
		is.New(r.t).Equal(r.post(path, strings.NewReader(packet), "Content-Type", "text/plain"), "")
	}
	emit("40/chat,")
	r.get(path)
	for range n {
		r.made++
		emit(fmt.Sprintf(`42/chat,["message",{"content":"hang %d"}]`, r.made))
	}
	heard, failure := "", regexp.MustCompile(`\["error",.*?\]`)
	for strings.Count(heard, `["start"`)+len(failure.FindAllString(heard, -1)) < n {
		heard += r.get(path)
	}
	return failure.FindString(heard)
}

// connect holds n connections that have each been answered, while the operator makes a call.
func (r *rig) connect(n int, network, address string) (said string) {
	for i := 0; i < n && said == ""; i++ {
		conn, err := new(net.Dialer).DialContext(r.t.Context(), network, address)
		is.New(r.t).NoErr(err)
		defer conn.Close()
		if tcp, ok := conn.(*net.TCPConn); ok {
			_ = tcp.SetLinger(0) // the next try needs the ports
		}
		fmt.Fprint(conn, "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
		_ = conn.SetReadDeadline(time.Now().Add(2 * time.Second))
		if _, err := conn.Read(make([]byte, 512)); err != nil {
			said = fmt.Sprint("connection ", i+1, " waits")
		}
	}
	expect(r.t, r.daemon.operator.call("identity", "whoami"), envelope.Succeeded)
	return said
}

func probeVisitors(r *rig, n int) string {
	var files syscall.Rlimit
	is.New(r.t).NoErr(syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	if need := uint64(n*4/3 + 4); files.Max < need {
		r.t.Skipf("this needs %d open files, and `ulimit -Hn` is %d", need, files.Max)
	}
	return r.connect(n, "tcp", strings.TrimPrefix(r.brokered().URL(), "http://"))
}

func probeSessions(r *rig, n int) string {
	var first string
	for i := range n {
		if res, _ := r.send(http.MethodPost, "/mcp", strings.NewReader(mcpInitialize)); i == 0 { //nolint:bodyclose // send has
			first = res.Header.Get("Mcp-Session-Id")
		}
	}
	for range 200 { // it is closed in the background
		if r.post("/mcp", strings.NewReader(`{"jsonrpc": "2.0", "id": 2, "method": "ping"}`), "Mcp-Session-Id", first) != "" {
			return "ends"
		}
		time.Sleep(10 * time.Millisecond)
	}
	return ""
}
