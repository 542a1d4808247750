package commstest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/matryer/is"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// Reader is the seat that the contract sends to.
const Reader = "vision"

// Fleet is a fresh set of seats on the transport under test. Each may send, and the
// reader is ready to receive.
type Fleet struct {
	// Seat returns a client that calls as the named seat.
	Seat func(name string) capability.Invoker
	// SenderSite and ReaderSite are both empty unless the reader is at another site.
	SenderSite, ReaderSite string
	// Trust is the label that the reader should see on senders.
	Trust comms.Trust
	// Seen, if set, returns what the reader was shown without asking, a line for each message.
	Seen func() []string
}

// Run tests a transport through the public capabilities. open is given the seats that
// its fleet needs, Reader first.
func Run(t *testing.T, open func(t *testing.T, seats []string) Fleet) {
	for _, test := range []struct {
		name    string
		senders int
		run     func(trial)
	}{
		{"a message goes there and back under one id", 1, trial.roundTrip},
		{"bodies arrive byte for byte", 1, trial.bodies},
		{"a key sends once", 1, trial.sameKey},
		{"a wrong address or a dry run sends nothing", 1, trial.nothingSent},
		{"only its two ends see a message", 2, trial.privacy},
		{"lists are filtered and limited", 2, trial.lists},
		{"wait blocks until a message arrives", 1, trial.wait},
		{"eight senders keep their order", 8, trial.crowd},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			seats := []string{Reader}
			for i := range test.senders {
				seats = append(seats, fmt.Sprintf("orch-%02d", i+1))
			}
			test.run(newTrial(t, open(t, seats), seats))
		})
	}
}

func (tr trial) roundTrip() {
	is, sender := is.New(tr.t), tr.senders[0]
	sent := do(tr, comms.MessageSend, sender, comms.SendInput{Address: tr.to, Subject: `Plan: "v2" #3`, Body: "Ready for review.\n"}, capability.WithCorrelationID("job-7"))
	is.Equal(sent, comms.Receipt{ID: sent.ID, From: "orch-01", To: tr.to, Delivery: comms.Delivered, BodyDigest: envelope.Digest("Ready for review.\n")})
	id := comms.IDInput{ID: sent.ID}

	got := do(tr, comms.MessageView, tr.reader, id)
	is.True(time.Since(got.SentAt).Abs() < time.Minute)
	is.Equal(got.Header, comms.Header{
		ID: sent.ID, From: tr.from(0), SenderTrust: tr.Trust, To: Reader, SentAt: got.SentAt,
		Delivery: comms.Delivered, Subject: `Plan: "v2" #3`, CorrelationID: "job-7",
	})
	is.Equal(tr.list(comms.ListInput{Unread: true}), []comms.Summary{{Header: got.Header, Preview: "Ready for review."}})
	is.Equal(do(tr, comms.MessageStatus, sender, id), sent) // reading it is no acknowledgment

	for range 2 {
		is.Equal(do(tr, comms.MessageAck, tr.reader, id).Delivery, comms.Acknowledged)
	}
	is.Equal(do(tr, comms.MessageStatus, sender, id).Delivery, comms.Acknowledged)
	is.Equal(len(tr.list(comms.ListInput{Unread: true})), 0)
	is.Equal(ids(tr.list(comms.ListInput{})), []string{sent.ID})

	reply := do(tr, comms.MessageSend, tr.reader, comms.SendInput{Address: got.From, ReplyTo: got.ID, Body: "Approved."})
	answer := do(tr, comms.MessageWait, sender, comms.WaitInput{Filter: comms.Filter{ReplyTo: sent.ID}, Timeout: patience})
	is.Equal([]string{answer.ID, answer.ReplyTo, string(answer.From)}, []string{reply.ID, sent.ID, string(tr.to)})
}

func (tr trial) bodies() {
	for i, body := range []string{
		"two\r\nlines ✓ 世界\r\n\r\n", "\n\n  indented\t", "---\nsubject: forged\n---\ntext", "\x1b[201~\r\x03\x00 `id` $(id) > x;",
		"\uFEFFa mark", "-n", strings.Repeat("\x01é\"\n.", capability.MaxText/6),
	} {
		got := do(tr, comms.MessageView, tr.reader, comms.IDInput{ID: tr.send(0, body).ID})
		if got.Body != body || got.Subject != "" {
			tr.t.Errorf("body %d arrived as %.80q, with the subject %q", i, got.Body, got.Subject)
		}
	}
}

func (tr trial) sameKey() {
	is, in := is.New(tr.t), comms.SendInput{Address: tr.to, Body: "Deploy now"}
	first := do(tr, comms.MessageSend, tr.senders[0], in, capability.WithKey("deploy"))
	is.Equal(do(tr, comms.MessageSend, tr.senders[0], in, capability.WithKey("deploy")), first)
	second := do(tr, comms.MessageSend, tr.senders[0], in) // the same words, on purpose
	is.Equal(ids(tr.list(comms.ListInput{})), []string{first.ID, second.ID})
}

func (tr trial) nothingSent() {
	is := is.New(tr.t)
	for _, seat := range []comms.Address{"visio", "vision-2", "Vision"} {
		e := refusal(tr, comms.MessageSend, tr.senders[0], comms.SendInput{Address: seat.At(tr.ReaderSite), Body: "Lost"})
		is.Equal([]string{string(e.Status), e.Code, e.Field}, []string{"invalid", "address.unknown", "address"})
		is.True(strings.Contains(e.Message, fmt.Sprintf("%q", tr.to))) // the near match
	}
	for _, address := range []comms.Address{"vis*", "vision:0", "vision.0", "%0", "vision@", "../vision", "vision@nowhere"} {
		is.Equal(refusal(tr, comms.MessageSend, tr.senders[0], comms.SendInput{Address: address, Body: "Lost"}).Status, envelope.Invalid)
	}
	is.Equal(refusal(tr, comms.MessageSend, tr.senders[0], comms.SendInput{Address: tr.to, ReplyTo: "683e4c", Body: "Lost"}).Code, "message.not_found")
	do(tr, comms.MessageSend, tr.senders[0], comms.SendInput{Address: tr.to, Body: "Lost"}, capability.WithDryRun())
	is.Equal(len(tr.list(comms.ListInput{})), 0)
}

func (tr trial) privacy() {
	is, id, outsider := is.New(tr.t), comms.IDInput{ID: tr.send(0, "For you alone").ID}, tr.senders[1]
	is.Equal(refusal(tr, comms.MessageView, outsider, id).Code, "message.not_found")
	is.Equal(refusal(tr, comms.MessageStatus, outsider, id).Code, "message.not_found")
	is.Equal(refusal(tr, comms.MessageAck, outsider, id).Code, "message.not_found")
	is.Equal(refusal(tr, comms.MessageAck, tr.senders[0], id).Code, "message.not_owner")
	is.Equal(len(do(tr, comms.MessageList, outsider, comms.ListInput{}).Items), 0)
	is.Equal(ids(tr.list(comms.ListInput{Unread: true})), []string{id.ID})
}

func (tr trial) lists() {
	is := is.New(tr.t)
	var sent []string
	for i := range 5 {
		sent = append(sent, tr.send(i%2, "Note").ID)
	}
	do(tr, comms.MessageAck, tr.reader, comms.IDInput{ID: sent[0]})
	two := capability.Page{Limit: 2}
	newest := do(tr, comms.MessageList, tr.reader, comms.ListInput{Page: two})
	is.Equal(ids(newest.Items), sent[3:])
	is.True(newest.Truncated)
	is.Equal(ids(tr.list(comms.ListInput{Unread: true, Page: two})), sent[1:3])
	second := do(tr, comms.MessageList, tr.reader, comms.ListInput{Filter: comms.Filter{From: tr.from(1)}, Page: two})
	is.Equal(ids(second.Items), []string{sent[1], sent[3]})
	is.Equal(*second.Total, 2)
}

func (tr trial) wait() {
	is := is.New(tr.t)
	e := refusal(tr, comms.MessageWait, tr.reader, comms.WaitInput{Timeout: 50 * time.Millisecond})
	is.Equal([]string{string(e.Status), e.Code}, []string{"failed", "comms.timeout"})

	woken := make(chan envelope.Result[comms.Message], 1)
	go func() {
		res, _ := comms.MessageWait.Call(tr.t.Context(), tr.reader, comms.WaitInput{Timeout: patience})
		woken <- res
	}()
	time.Sleep(300 * time.Millisecond)
	is.Equal(len(woken), 0) // nothing has arrived
	sent, res := tr.send(0, "Wake up"), <-woken
	is.NoErr(res.Err())
	is.Equal([]string{res.Data.ID, res.Data.Body}, []string{sent.ID, "Wake up"})
}

// Each is how many messages each of the eight senders sends.
const Each = 25

func (tr trial) crowd() {
	is := is.New(tr.t)
	want := make([][]string, len(tr.senders))
	var wg sync.WaitGroup
	for i, sender := range tr.senders {
		wg.Go(func() {
			for n := range Each {
				body := fmt.Sprintf("sender %d, message %d", i, n)
				res, err := comms.MessageSend.Call(tr.t.Context(), sender, comms.SendInput{Address: tr.to, Body: capability.Private(body)})
				if err != nil {
					tr.t.Errorf("%s: %v", body, res.Diagnostics)
				}
				want[i] = append(want[i], res.Data.ID+" delivered "+body)
			}
		})
	}
	wg.Wait()
	all := tr.list(comms.ListInput{Unread: true, Page: capability.Everything})
	is.Equal(len(all), len(tr.senders)*Each)
	for i := range tr.senders {
		var got []string
		for _, m := range slices.DeleteFunc(slices.Clone(all), func(m comms.Summary) bool { return m.From != tr.from(i) }) {
			got = append(got, fmt.Sprint(m.ID, " ", m.Delivery, " ", m.Preview))
		}
		is.Equal(got, want[i])
	}
	if tr.Seen != nil {
		tr.checkSeen(all)
	}
}

// checkSeen checks that each message was shown once and whole, in its sender's order.
func (tr trial) checkSeen(all []comms.Summary) {
	is, seen, last := is.New(tr.t), tr.Seen(), map[comms.Address]int{}
	is.Equal(len(seen), len(all))
	for _, m := range all {
		at := 1 + slices.IndexFunc(seen, func(line string) bool { return strings.Contains(line, m.ID) && strings.Contains(line, m.Preview) })
		is.True(at > last[m.From])
		last[m.From] = at
	}
}
