//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/adapter/matrix/matrixtest"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/comms/commstest"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/registry"
	"github.com/mosaicstack/mosaic/transport/fault"
)

func realDendrite(t *testing.T) *matrixtest.Server {
	t.Helper()
	server, err := matrixtest.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatalf("cannot start Dendrite; run these tests with `make e2e`: %v", err)
	}
	t.Cleanup(server.Stop)
	return server
}

// matrixSite returns a site with a user of its own, which reaches the room through url.
func matrixSite(t *testing.T, name, url string, room *matrixtest.Room, options ...mosaictest.Option) *mosaictest.Harness {
	t.Helper()
	h, route := mosaictest.New(t, options...), registry.CommsRoute{Kind: registry.Matrix, URL: url, Room: room.Alias}
	h.Route(name, map[string]registry.CommsRoute{registry.LocalRoute: route, registry.RemoteRoute: route})
	h.SetSecret("matrix", url, room.Invite())
	return h
}

func TestMatrixContract(t *testing.T) {
	t.Parallel()
	server := realDendrite(t)
	commstest.Run(t, func(t *testing.T, _ []string) commstest.Fleet {
		room := server.NewRoom(t)
		return mosaictest.Fleet(matrixSite(t, "homelab", server.URL, room), matrixSite(t, "usc", server.URL, room, mosaictest.Brokered()))
	})
}

// matrixPair is two seats at two sites. The sender's requests pass through a proxy.
type matrixPair struct {
	*fault.Proxy
	room         *matrixtest.Room
	orch, vision speaker
}

func newMatrixPair(t *testing.T, server *matrixtest.Server) matrixPair {
	t.Helper()
	p := matrixPair{Proxy: fault.NewProxy(server.URL), room: server.NewRoom(t)}
	t.Cleanup(p.Close)
	p.orch, p.vision = speakerAt(t, matrixSite(t, "homelab", p.URL, p.room), "orch"), speakerAt(t, matrixSite(t, "usc", server.URL, p.room), "vision")
	p.vision.unread()
	p.orch.unread()
	return p
}

func TestMatrixSendsOnceAcrossARestart(t *testing.T) {
	t.Parallel()
	is, server := is.New(t), realDendrite(t)
	p := newMatrixPair(t, server)
	p.LoseNextWrite(fault.Drop.After())
	id := delivery(t, p.orch.send("vision@usc", "Deploy now"), comms.Unconfirmed)
	expect(t, p.vision.message("wait"), envelope.Succeeded)

	server.Stop()
	p.Heal()
	is.Equal(delivery(t, p.orch.send("vision@usc", "Deploy now"), comms.Unconfirmed), id)
	expect(t, p.orch.send("vision@usc", "While it is down"), envelope.Unavailable)
	res := p.vision.message("list")
	expect(t, res, envelope.Succeeded, "comms.stale")

	is.NoErr(server.Resume(t.Context()))
	is.Equal(delivery(t, p.orch.send("vision@usc", "Deploy now"), comms.Delivered, "operation.resumed"), id)
	is.Equal(len(p.room.Messages()), 1)
	is.Equal(len(p.vision.unread()), 1)
}

func TestMatrixFaults(t *testing.T) {
	t.Parallel()
	server := realDendrite(t)
	run := func(name string, test func(t *testing.T, is *is.I, p matrixPair)) {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, is.New(t), newMatrixPair(t, server)) })
	}
	run("a lost reply is read back", func(t *testing.T, is *is.I, p matrixPair) {
		faults := []fault.Fault{fault.Drop, fault.BadGateway, fault.EmptyObject, fault.HTML, fault.HalfBody, fault.TooManyRequests, fault.TemporaryRedirect}
		for _, f := range faults {
			p.FailNextWrite(f.After())
			if res := p.orch.send("vision@usc", f.Name); res.Status == envelope.Uncertain { // the homeserver was slow to show it
				expect(t, p.orch.call("operation", "reconcile", res.IdempotencyKey), envelope.Succeeded)
			} else {
				delivery(t, res, comms.Delivered, "operation.read_back")
			}
		}
		is.Equal(len(p.room.Messages()), len(faults))
		is.Equal(len(p.vision.unread()), len(faults))
	})
	run("a lost request is not repeated", func(t *testing.T, is *is.I, p matrixPair) {
		p.FailNextWrite(fault.Drop)
		id := delivery(t, p.orch.send("vision@usc", "hello"), comms.Unconfirmed)
		is.Equal(delivery(t, p.orch.send("vision@usc", "hello"), comms.Unconfirmed), id)
		is.Equal(len(p.room.Messages()), 0)
	})
	run("a killed sender is finished by the same command", func(t *testing.T, is *is.I, p matrixPair) {
		p.FailNextWrite(fault.Hang.After())
		sender := p.orch.sending("vision@usc", "hello")
		<-p.Struck
		_, _ = sender.Process.Kill(), sender.Wait()
		id := dataOf[comms.Message](t, p.vision.message("wait")).ID
		is.Equal(delivery(t, p.orch.send("vision@usc", "hello"), comms.Delivered), id)
		is.Equal(len(p.room.Messages()), 1)
	})
	run("a refusal leaves nothing behind", func(t *testing.T, is *is.I, p matrixPair) {
		p.FailNextWrite(fault.EchoRequest)
		res := p.orch.send("orch", "a private note")
		expect(t, res, envelope.Failed)
		is.True(!strings.Contains(fmt.Sprint(res.Diagnostics), "private note"))
		p.Inject(fault.Drop.After(), 1, func(r *http.Request) bool { return strings.Contains(r.URL.Path, "org.mosaicstack.part") })
		expect(t, p.orch.send("orch", strings.Repeat("long ", 20_000)), envelope.Unavailable, "matrix.incomplete")
		is.Equal(len(p.orch.unread()), 0)
	})
	run("a malformed event hides nothing", func(t *testing.T, is *is.I, p matrixPair) {
		p.room.Post(`{"msgtype": "m.text", "body": "someone's chat"}`)
		p.room.Post(`{"body": "", "org.mosaicstack.comms": {"version": 1, "id": "../x", "from": "a@b", "to": "vision@usc"}}`)
		p.room.Post(`{"body": "", "org.mosaicstack.comms": {"version": 1, "id": "a1", "from": "a@b", "to": "vision@usc", "sentAt": "2026-08-27T00:45:09Z", "parts": ["$none"], "text": "aGk="}}`)
		delivery(t, p.orch.send("vision@usc", "hello"), comms.Delivered)
		res := p.vision.message("list")
		expect(t, res, envelope.Succeeded, "comms.malformed")
		is.Equal(len(res.Diagnostics), 2)
		is.Equal(len(p.vision.unread()), 1)
	})
	run("the homeserver's rate limit is waited out", func(t *testing.T, is *is.I, p matrixPair) {
		p.Inject(fault.Answer("limit", http.StatusTooManyRequests, `{"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": 20}`), 3, fault.IsWrite)
		delivery(t, p.orch.send("vision@usc", strings.Repeat("long ", 20_000)), comms.Delivered)
		is.True(len(p.room.Messages()) == 1 && len(p.vision.unread()) == 1)
	})
	run("a user who was put out is told, and comes back", func(t *testing.T, is *is.I, p matrixPair) {
		p.room.Tell("kick", 1)
		waitUntil(t, func() string { return "the kick" }, func() bool { return p.vision.message("list").Status == envelope.Unavailable })
		expect(t, p.vision.message("list"), envelope.Unavailable, "matrix.no_room")
		p.room.Tell("invite", 1)
		waitUntil(t, func() string { return "the invitation" }, func() bool { return p.vision.message("list").Status == envelope.Succeeded })
		delivery(t, p.orch.send("vision@usc", "welcome back"), comms.Delivered)
		is.Equal(dataOf[comms.Message](t, p.vision.message("wait")).Body, "welcome back")
	})
	run("a wrong token says what to do", func(t *testing.T, _ *is.I, p matrixPair) {
		_, stranger := p.room.Stranger()
		expect(t, speaker{p.orch.with("MOSAIC_MATRIX_TOKEN=" + stranger.Reveal())}.send("vision@usc", "hello"), envelope.Unavailable, "matrix.no_room")
		expect(t, speaker{p.orch.with("MOSAIC_MATRIX_TOKEN=expired-token")}.message("wait"), envelope.Unavailable, "credential.rejected")
	})
}
