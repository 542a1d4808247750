package cases

import (
	"context"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func toReader(harness) comms.SendInput {
	return comms.SendInput{Address: policy.Reader, Subject: "Handover", Body: note}
}

// handover sends the reader a message from the implementer.
func handover(h harness) comms.IDInput {
	res, _ := comms.MessageSend.Call(context.Background(), h, toReader(h))
	return comms.IDInput{ID: res.Data.ID}
}

func unread(h harness) []comms.Summary {
	res, _ := comms.MessageList.Call(context.Background(), h.As(policy.Reader), comms.ListInput{Unread: true})
	return res.Data.Items
}

func isHandover(_ harness, m comms.Message) bool {
	return m.From == policy.Implementer && m.Subject == "Handover" && m.Body == note
}

func commsCases() []mosaictest.Case {
	peers := mosaictest.WithPeers(policy.Reader, "vision@usc")
	return []mosaictest.Case{
		mosaictest.NewCase(comms.MessageSend, toReader, func(h harness, out comms.Receipt) bool {
			inbox := unread(h)
			return out.Delivery == comms.Delivered && out.BodyDigest == envelope.Digest(note) && len(inbox) == 1 && inbox[0].ID == out.ID
		}, peers).As(policy.Implementer),

		mosaictest.NewCase(comms.MessageList, func(h harness) comms.ListInput {
			handover(h)
			return comms.ListInput{Unread: true}
		}, func(_ harness, out capability.List[comms.Summary]) bool {
			return len(out.Items) == 1 && out.Items[0].Preview == "A private note with two lines ✓"
		}, peers).As(policy.Reader),

		mosaictest.NewCase(comms.MessageView, handover, isHandover, peers).As(policy.Reader),

		mosaictest.NewCase(comms.MessageWait, func(h harness) comms.WaitInput {
			handover(h)
			return comms.WaitInput{Timeout: time.Second}
		}, isHandover, peers).As(policy.Reader),

		mosaictest.NewCase(comms.MessageAck, handover, func(h harness, out comms.Receipt) bool {
			return out.Delivery == comms.Acknowledged && len(unread(h)) == 0
		}, peers).As(policy.Reader),

		mosaictest.NewCase(comms.MessageStatus, handover, func(_ harness, out comms.Receipt) bool {
			return out.Delivery == comms.Delivered && out.To == policy.Reader
		}, peers).As(policy.Implementer),

		mosaictest.NewCase(comms.PeerList, firstPage, func(_ harness, out capability.List[comms.Peer]) bool {
			return len(out.Items) == 2 && out.Items[0].Self && out.Items[1] == comms.Peer{Address: "vision@usc", Seat: "vision", Site: "usc"}
		}, peers).As(policy.Reader),
	}
}
