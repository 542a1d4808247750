package comms_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

func send(t *testing.T, as capability.Invoker, address comms.Address) envelope.Result[comms.Receipt] {
	res, _ := comms.MessageSend.Call(t.Context(), as, comms.SendInput{Address: address, Body: "A private note"})
	return res
}

func TestPolicyScopesByAddressInEverySpelling(t *testing.T) {
	t.Parallel()
	sends := []string{comms.MessageSend.ID}
	h := mosaictest.New(t, mosaictest.WithPeers("boss", "dev", "vision@usc", "fred@lab"),
		mosaictest.WithGrants(policy.Rule{Lanes: []string{"liaison"}, Capabilities: sends, Scope: map[string][]string{"address": {"*@usc"}}}),
		mosaictest.WithDenies(policy.Rule{Lanes: []string{policy.Implementer}, Capabilities: sends, Scope: map[string][]string{"address": {"boss", "*@lab"}}}))
	for lane, verdicts := range map[string]map[comms.Address]envelope.Status{
		policy.Implementer: {
			"dev": envelope.Succeeded, "dev@home": envelope.Succeeded, "Boss": envelope.Invalid,
			"boss": envelope.Denied, "boss\n": envelope.Denied, "\uFEFFboss": envelope.Invalid, "boss@home": envelope.Denied, "boss@HOME": envelope.Denied, "fred@Lab": envelope.Denied,
		},
		"liaison":     {"vision@USC": envelope.Succeeded, "vision": envelope.Denied, "dev": envelope.Denied},
		policy.Reader: {"dev": envelope.Denied},
	} {
		for address, want := range verdicts {
			if res := send(t, h.As(lane), address); res.Status != want {
				t.Errorf("%s to %q is %s, not %s: %v", lane, address, res.Status, want, res.Diagnostics)
			}
		}
	}
}

func TestThroughMosaicdTheSenderIsTheConnection(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	dev, operator := h.Seat("dev", policy.Implementer), h.As(mosaictest.Operator)
	boaster, err := mosaic.Open(t.Context(), mosaic.WithHost(h.HostOf("dev", policy.Implementer)), mosaic.WithActor("boss", policy.Orchestrator))
	is.NoErr(err)
	defer boaster.Close()
	sent := send(t, boaster, comms.Operator)
	got, err := comms.MessageView.Call(t.Context(), operator, comms.IDInput{ID: sent.Data.ID})
	is.NoErr(err)
	is.Equal([]string{string(got.Data.From), string(got.Data.SenderTrust)}, []string{"dev", "verified"})
	is.Equal(send(t, dev, "vision@usc").Status, envelope.Invalid) // no route

	event, err := audit.EventView.Call(t.Context(), operator, audit.ViewInput{ID: sent.Audit.EventID})
	is.NoErr(err)
	is.Equal(event.Data.InputDigests["body"], sent.Data.BodyDigest)
}

func TestADisabledSeatsMailIsQueuedUntilItIsEnabled(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	dev, operator, seat := h.Seat("dev", policy.Implementer), h.As(mosaictest.Operator), identity.SeatInput{Seat: "dev"}
	_, err := identity.SeatDisable.Call(t.Context(), operator, seat)
	is.NoErr(err)
	sent := send(t, operator, "dev")
	is.True(sent.Data.Delivery == comms.Queued && sent.Has("comms.disabled"))
	id := comms.IDInput{ID: sent.Data.ID}
	status, _ := comms.MessageStatus.Call(t.Context(), operator, id)
	is.Equal(status.Data.Delivery, comms.Queued)

	_, err = identity.SeatEnable.Call(t.Context(), operator, seat)
	is.NoErr(err)
	status, _ = comms.MessageStatus.Call(t.Context(), operator, id)
	got, _ := comms.MessageWait.Call(t.Context(), dev, comms.WaitInput{})
	is.True(status.Data.Delivery == comms.Delivered && got.Data.ID == id.ID)
}

func TestSaysWhatIsMissingLocally(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t)
	is.Equal(send(t, h, "dev").Diagnostics[0].Field, "fleet.socket") // the default tmux server is never assumed
	is.Equal(send(t, h.Seat("a.b", policy.Implementer), "dev").Diagnostics[0].Code, "address.invalid")
	_, err := comms.MessageSend.Call(t.Context(), h, comms.SendInput{Address: "dev", Subject: "two\nlines", Body: "text"})
	is.Equal(envelope.Classify(err, "").Field, "subject")
	h.Route("", map[string]registry.CommsRoute{registry.LocalRoute: {Kind: registry.Native}})
	is.Equal(send(t, h, "dev").Diagnostics[0].Code, "mode.needs_broker")
}

func TestARouteThatIsDownHidesNoOther(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	h.Route("home", map[string]registry.CommsRoute{registry.RemoteRoute: {Kind: registry.FleetComms, URL: h.Dir + "/missing.git"}})
	id := send(t, h, policy.Implementer).Data.ID
	res, err := comms.MessageWait.Call(t.Context(), h, comms.WaitInput{})
	is.NoErr(err)
	is.True(res.Data.ID == id && res.Has("comms.stale"))
	is.Equal(send(t, h, "vision@usc").Status, envelope.Unavailable) // it cannot tell whether there is such a seat
}

func TestAMistypedFilterIsNoEmptyInbox(t *testing.T) {
	t.Parallel()
	is, h := is.New(t), mosaictest.New(t, mosaictest.WithPeers("builder", "vision@usc"))
	for filter, want := range map[comms.Filter]string{
		{From: "biulder"}: "address.unknown", {From: "vision"}: "address.unknown", {ReplyTo: "683e4c"}: "message.not_found",
		{From: "builder"}: "", {From: "newcomer@usc"}: "", {ReplyTo: send(t, h, "builder").Data.ID}: "",
	} {
		_, err := comms.MessageList.Call(t.Context(), h, comms.ListInput{Filter: filter})
		is.Equal(envelope.CodeOf(err), want)
		_, err = comms.MessageWait.Call(t.Context(), h, comms.WaitInput{Filter: filter, Timeout: time.Millisecond})
		is.Equal(envelope.CodeOf(err), cmp.Or(want, "comms.timeout"))
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, seed := range []string{"vision", " orch-01@USC\r\n", "a__b", "a@b@c", "-t", "../x", "a.b", "é"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if a, ok := comms.ParseAddress(text); ok {
			again, _ := comms.ParseAddress(string(a))
			is.New(t).Equal(again, a)
			is.New(t).Equal(a.At("home").Within("home"), a.Within("home"))
			is.New(t).True(!strings.ContainsAny(string(a), "./:*= \n") && !strings.Contains(string(a), "__") && a[0] != '-')
		}
	})
}
