package commstest

import (
	"slices"
	"testing"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// patience bounds a wait that should end with a message.
const patience = time.Minute

// trial is one test of the contract.
type trial struct {
	Fleet
	t       *testing.T
	names   []string
	senders []capability.Invoker
	reader  capability.Invoker
	// to is the reader's address, as the senders write it.
	to comms.Address
}

// newTrial has each seat list its peers, the reader first, which makes them known.
func newTrial(t *testing.T, fleet Fleet, seats []string) trial {
	tr := trial{Fleet: fleet, t: t, names: seats[1:], reader: fleet.Seat(Reader), to: comms.Address(Reader).At(fleet.ReaderSite)}
	do(tr, comms.PeerList, tr.reader, capability.Everything)
	for _, name := range tr.names {
		sender := fleet.Seat(name)
		peers := do(tr, comms.PeerList, sender, capability.Everything).Items
		if !slices.ContainsFunc(peers, func(p comms.Peer) bool { return p.Address == tr.to && !p.Self }) {
			t.Fatalf("%s does not see %s among %v", name, tr.to, peers)
		}
		tr.senders = append(tr.senders, sender)
	}
	return tr
}

// from returns a sender's address, as the reader writes it.
func (tr trial) from(sender int) comms.Address {
	return comms.Address(tr.names[sender]).At(tr.SenderSite)
}

func (tr trial) send(sender int, body string) comms.Receipt {
	tr.t.Helper()
	return do(tr, comms.MessageSend, tr.senders[sender], comms.SendInput{Address: tr.to, Body: capability.Private(body)})
}

func (tr trial) list(in comms.ListInput) []comms.Summary {
	tr.t.Helper()
	return do(tr, comms.MessageList, tr.reader, in).Items
}

// do makes a call that must succeed.
func do[In, Out any](tr trial, c capability.Capability[In, Out], as capability.Invoker, in In, options ...capability.CallOption) Out {
	tr.t.Helper()
	res, err := c.Call(tr.t.Context(), as, in, options...)
	if err != nil {
		tr.t.Fatalf("%s is %s: %v", c.ID, res.Status, res.Diagnostics)
	}
	return res.Data
}

// refusal makes a call that must not succeed.
func refusal[In, Out any](tr trial, c capability.Capability[In, Out], as capability.Invoker, in In) *envelope.Error {
	tr.t.Helper()
	res, err := c.Call(tr.t.Context(), as, in)
	if err == nil {
		tr.t.Fatalf("%s succeeded with %+v", c.ID, res.Data)
	}
	return envelope.Classify(err, "")
}

func ids(messages []comms.Summary) (ids []string) {
	for _, m := range messages {
		ids = append(ids, m.ID)
	}
	return ids
}
