package comms

import (
	"context"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

// SendInput is a new message.
type SendInput struct {
	Address Address            `json:"address" role:"target,positional" validate:"required" help:"The recipient: seat, or seat@site"`
	Subject string             `json:"subject" role:"argument" validate:"max=200" help:"One line that says what it is about"`
	ReplyTo string             `json:"replyTo" role:"argument" help:"The id of the message that this answers"`
	Body    capability.Private `json:"body" role:"input" validate:"required" help:"The message's text, up to 1 MiB"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *SendInput) Canonicalize() error {
	var subject error
	if in.Subject = strings.TrimSpace(in.Subject); !Printable(in.Subject) {
		subject = envelope.Invalid.New("input.invalid", "subject must be one line without control characters; put the rest in the body").At("subject")
	}
	return envelope.Join(canonicalAddress("address", &in.Address), canonicalID("replyTo", &in.ReplyTo), subject)
}

// MessageSend sends a message. Its id is in the ledger before it goes anywhere, and
// every transport knows an id that it has had, so a call that was cut short can be
// finished without a second copy.
var MessageSend = capability.DefineWrite(capability.Spec{
	ID: "comms.message.send", Summary: "Send a message to a seat",
	Description: "The message arrives at most once. Its delivery is `delivered`, or `queued` if the recipient cannot take it yet: " +
		"it then goes on later, in order. If it may have arrived, the verdict is uncertain, its delivery is `unconfirmed`, and it is never sent again.",
	Examples: []string{
		"echo 'The build is green.' | mosaic comms message send reviewer --input -",
		"mosaic comms message send vision@usc --subject 'Plan for review' --reply-to 683e4c --input plan.md",
	},
	Effect: capability.BoundedMutation, Idempotency: capability.ProviderNative, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, w *capability.Write, o Office, in SendInput) (Receipt, error) {
	s := &sending{Office: o, in: in, to: in.Address.Within(o.Site)}
	if s.to != in.Address { // policy must also see seat@site as seat, if that is who it is
		if err := capability.Current(ctx).Recheck("address", string(s.to)); err != nil {
			return Receipt{}, err
		}
	}
	receipt, err := capability.Once(ctx, w, capability.Step[sendMark, Receipt]{
		Name: "send the message", Prepare: s.prepare, Send: s.send, Find: s.find,
		Ref: func(r Receipt) string { return r.ID },
	})
	if envelope.StatusOf(err) == envelope.Uncertain && s.mark.ID != "" {
		return Receipt{s.mark.ID, o.Self, s.to, Unconfirmed, s.mark.Digest}, envelope.Classify(err, "").WithData()
	}
	return receipt, err
})

// timeout leaves room for the first copy of a large shared mailbox.
const timeout = 2 * time.Minute

// sendMark is what makes a message the same one on every attempt.
type sendMark struct {
	ID     string    `json:"id"`
	SentAt time.Time `json:"sentAt"`
	Digest string    `json:"digest"`
}

// sending is one call of MessageSend.
type sending struct {
	Office
	in   SendInput
	to   Address
	mark sendMark // once the engine has passed it to a step
}

func (s *sending) prepare(ctx context.Context) (sendMark, error) {
	err := s.check(ctx, s.to)
	if err == nil && s.in.ReplyTo != "" {
		_, err = s.Office.find(ctx, "replyTo", s.in.ReplyTo)
	}
	return sendMark{NewID(), time.Now().UTC(), s.in.Body.Digest()}, err
}

func (s *sending) send(ctx context.Context, mark sendMark) (_ Receipt, err error) {
	s.mark = mark
	m := Message{Body: string(s.in.Body), Header: Header{
		ID: mark.ID, From: s.Self, SenderTrust: s.Trust, To: s.to, SentAt: mark.SentAt,
		Subject: s.in.Subject, ReplyTo: s.in.ReplyTo, CorrelationID: capability.Current(ctx).CorrelationID,
	}}
	t := s.route(s.to)
	if t == nil {
		return Receipt{}, envelope.Unavailable.New("address.unrouted", "the route to %s is gone; restore it in topology.json", s.to)
	}
	if m.Delivery, err = t.Send(ctx, m); err != nil {
		return Receipt{}, err
	}
	s.flush(ctx, t)
	if m.Delivery == Unconfirmed {
		return Receipt{}, envelope.Uncertain.New("comms.unconfirmed",
			"the message %s may have reached %s, so it is never sent again; `mosaic comms message status %[1]s` shows when it is acknowledged", m.ID, m.To)
	}
	return m.receipt(), nil
}

func (s *sending) find(ctx context.Context, mark sendMark) ([]Receipt, error) {
	s.mark = mark
	t := s.route(s.to)
	if t == nil {
		return nil, nil
	}
	unreachable := t.Refresh(ctx)
	m, found, err := t.Message(ctx, mark.ID)
	if err != nil {
		return nil, err
	}
	if !found || m.Delivery == Unconfirmed {
		return nil, unreachable
	}
	return []Receipt{m.receipt()}, nil
}
