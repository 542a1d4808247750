package daemon_test

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/git"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/fault"
	"github.com/mosaicstack/mosaic/transport/httpx"
	"github.com/mosaicstack/mosaic/transport/socket"
)

func (r *rig) seatSocket() string { return r.Daemon.State.SeatSocket(policy.Implementer) }

// request goes to a socket, or to the TCP port if none is given.
func (r *rig) request(path, method, route, body string) (int, string) {
	var options httpx.Options
	if path != "" {
		options.Dial = socket.Dialer(path)
	}
	reply, err := httpx.New(options).Write(r.ctx, httpx.Request{Method: method, URL: "http://" + cmp.Or(r.Daemon.Addr, "mosaicd") + route, Body: []byte(body)})
	r.NoErr(err)
	return reply.Status, string(reply.Body)
}

func TestStatusCodes(t *testing.T) {
	r := newRig(t)
	call := func(id, target string) string {
		return fmt.Sprintf(`{"request": {"schemaVersion": 1, "capabilityId": %q, "target": {%s}}}`, id, target)
	}
	const repo = `"instance": "home", "repo": "acme/widgets", `
	for body, want := range map[string]string{
		call("git.issue.view", repo+`"number": 1`):                    "200 ",
		call("git.issue.view", repo+`"number": 9`):                    "404 provider.not_found",
		call("git.issue.view", repo+`"number": 1, "repo": "other/x"`): "400 request.malformed",
		call("git.issue.view", repo+`"number": 1, "Repo": "other/x"`): "400 input.unknown_field",
		call("git.issue.view", `"number": `+strings.Repeat("[", 1e6)): "400 request.malformed",
		call("no.such", ``):       "403 capability.unknown",
		call("registry.show", ``): "403 mode.seat_only",
		`{"request": {"schemaVersion": 1, "actor": "operator"}}`: "400 request.malformed",
		``: "400 request.malformed",
	} {
		status, reply := r.request(r.seatSocket(), http.MethodPost, "/v1/invoke", body)
		var res envelope.Raw
		r.NoErr(json.Unmarshal([]byte(reply), &res))
		r.Equal(fmt.Sprint(status, " ", envelope.CodeOf(res.Err())), want)
		r.True(res.Audit.Recorded)
	}
}

func TestTheTCPPortServesOperationsButNoAnonymousCalls(t *testing.T) {
	r := newRig(t)
	r.NoErr(r.Daemon.Close())
	r.NoErr(r.start(daemon.Config{Gateway: daemon.Gateway{Listen: "127.0.0.1:0"}}))
	r.view(r)
	for route, want := range map[string]string{
		"/healthz": "ok", "/readyz": "ready", "/openapi.json": `"git.issue.view.call"`,
		"/metrics": `mosaic_calls_total{capability="git.issue.view",status="succeeded"} 1`,
	} {
		status, body := r.request("", http.MethodGet, route, "")
		r.True(status == http.StatusOK && strings.Contains(body, want))
	}
	status, body := r.request("", http.MethodPost, "/v1/invoke", `{"request": {"schemaVersion": 1, "capabilityId": "identity.whoami"}}`)
	r.True(status == http.StatusUnauthorized && strings.Contains(body, `"status":"denied"`))
	status, _ = r.request(r.seatSocket(), http.MethodGet, "/metrics", "")
	r.Equal(status, http.StatusNotFound)
}

func TestAnOversizedRequestIsRefusedUnread(t *testing.T) {
	r := newRig(t)
	conn, err := socket.Dialer(r.seatSocket())(r.ctx, "", "")
	r.NoErr(err)
	defer conn.Close()
	fmt.Fprintf(conn, "POST /v1/invoke HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n", httpapi.MaxRequest+1)
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	r.NoErr(err)
	defer res.Body.Close()
	body, _ := io.ReadAll(res.Body)
	r.True(res.StatusCode == http.StatusBadRequest && strings.Contains(string(body), "request.too_large"))
}

// stall holds the forge's reply to the next write until the returned function is called.
func (r *rig) stall() (release func()) {
	released := make(chan struct{})
	r.Forge.FailNextWrite(fault.Fault{Forwarded: true, Reply: func(w http.ResponseWriter, _ *http.Request, upstream []byte) {
		<-released
		_, _ = w.Write(upstream)
	}})
	return func() { close(released) }
}

func TestACallerThatHangsUpDoesNotCancelItsWrite(t *testing.T) {
	r := newRig(t)
	release := r.stall()
	ctx, hangUp := context.WithCancel(r.ctx)
	go func() { <-r.Forge.Struck; hangUp() }()
	lost, _ := git.IssueComment.Call(ctx, r, r.comment)
	r.Equal(lost.Status, envelope.Uncertain)
	r.Equal(r.view(r.As(policy.Reader)), "") // others are served meanwhile
	release()
	again, err := git.IssueComment.Call(r.ctx, r, r.comment) // with no key, as an agent would
	r.NoErr(err)
	r.True(again.IdempotencyKey == lost.IdempotencyKey && again.Has("operation.replayed") && !again.Has("operation.read_back"))
	r.Equal(len(r.Forge.Comments(1)), 1)
}

func TestStoppingWaitsForAWrite(t *testing.T) {
	r := newRig(t)
	release, stopped := r.stall(), make(chan error)
	go func() {
		<-r.Forge.Struck
		go func() { stopped <- r.Daemon.Close() }()
		for r.view(r) != "broker.unreachable" { // until it takes no new calls
			continue
		}
		release()
	}()
	res, err := git.IssueComment.Call(r.ctx, r, r.comment, capability.WithKey("k"))
	r.True(err == nil && res.Audit.Recorded)
	r.NoErr(<-stopped)
}
