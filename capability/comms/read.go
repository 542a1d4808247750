package comms

import (
	"context"
	"slices"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/suggest"
)

// Filter narrows an inbox.
type Filter struct {
	From    Address `json:"from" role:"argument" help:"Only messages from this address"`
	ReplyTo string  `json:"replyTo" role:"argument" help:"Only answers to the message with this id"`
}

// Canonicalize implements capability.Canonicalizer.
func (f *Filter) Canonicalize() error {
	return envelope.Join(canonicalAddress("from", &f.From), canonicalID("replyTo", &f.ReplyTo))
}

func (o Office) query(f Filter, unread bool, limit int) Query {
	return Query{To: o.Self, From: f.From.Within(o.Site), ReplyTo: f.ReplyTo, Unread: unread, Limit: limit}
}

// checkFilter refuses a filter that looks mistyped, and so would never select anything. A sender that
// is like no peer passes, since a seat may become known only with its first message.
func (o Office) checkFilter(ctx context.Context, q Query) error {
	if q.ReplyTo != "" {
		if _, err := o.find(ctx, "replyTo", q.ReplyTo); envelope.StatusOf(err) == envelope.Failed {
			return err
		}
	}
	if q.From == "" {
		return nil
	}
	var known []string
	for _, t := range o.transports() {
		peers, err := o.peersOn(ctx, t)
		earlier, _ := t.Inbox(ctx, Query{To: o.Self, From: q.From, Limit: 1, Brief: true})
		if len(earlier) > 0 || slices.Contains(peers, q.From) || err != nil && t == o.route(q.From) {
			return nil
		}
		for _, peer := range peers {
			if peer != o.Self {
				known = append(known, string(peer))
			}
		}
	}
	if len(suggest.Near(string(q.From), known)) == 0 {
		return nil
	}
	return envelope.Invalid.New("address.unknown", "no peer has the address %q; %s", q.From, suggest.Hint(string(q.From), known)).At("from")
}

// ListInput selects from the caller's inbox.
type ListInput struct {
	Unread bool `json:"unread" role:"argument" help:"Only messages that you have not acknowledged"`
	Filter
	capability.Page
}

// MessageList lists the caller's inbox.
var MessageList = capability.Define(capability.Spec{
	ID: "comms.message.list", Summary: "List the messages sent to you, oldest first",
	Description: "The limit keeps the newest messages or, with --unread, the oldest. A message is unread until you acknowledge it.",
	Examples:    []string{"mosaic comms message list --unread", "mosaic comms message list --from vision@usc --all --format json"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, o Office, in ListInput) (capability.List[Summary], error) {
	q := o.query(in.Filter, in.Unread, in.Max()+1)
	q.Brief = true
	messages, err := o.inbox(ctx, q)
	if err == nil && len(messages) == 0 {
		err = o.checkFilter(ctx, q)
	}
	list := capability.List[Summary]{Truncated: len(messages) > in.Max()}
	if !list.Truncated {
		list.Total = new(len(messages))
	}
	q.Limit--
	for _, m := range q.Keep(messages) {
		list.Items = append(list.Items, m.summary())
	}
	return list, err
})

// inbox merges what q selects on every transport. With none in reach, it shows what
// came earlier, but does not pass an empty inbox off as the truth.
func (o Office) inbox(ctx context.Context, q Query) (messages []Message, err error) {
	unreachable := o.each(ctx, func(_ int, t Transport) error { return exchange(ctx, t) })
	for _, t := range o.transports() {
		more, err := t.Inbox(ctx, q)
		if err != nil {
			return nil, err
		}
		messages = append(messages, more...)
	}
	if len(messages) == 0 {
		return nil, unreachable
	}
	noteStale(ctx, unreachable)
	slices.SortFunc(messages, Compare)
	return q.Keep(messages), nil
}

// IDInput names a message.
type IDInput struct {
	ID string `json:"id" role:"target,positional" validate:"required" help:"The message's id"`
}

// Canonicalize implements capability.Canonicalizer.
func (in *IDInput) Canonicalize() error { return canonicalID("id", &in.ID) }

// MessageView reads one message.
var MessageView = capability.Define(capability.Spec{
	ID: "comms.message.view", Summary: "Show a message that you sent or received",
	Description: "This does not acknowledge it.",
	Examples:    []string{"mosaic comms message view 683e4c"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, o Office, in IDInput) (Message, error) { return o.current(ctx, in.ID) })

// MessageStatus reads how far a message has got.
var MessageStatus = capability.Define(capability.Spec{
	ID: "comms.message.status", Summary: "Show how far a message has got",
	Description: "Its delivery is queued, delivered, acknowledged or unconfirmed.",
	Examples:    []string{"mosaic comms message status 683e4c --format json"},
	Effect:      capability.Read, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, o Office, in IDInput) (Receipt, error) {
	m, err := o.current(ctx, in.ID)
	return m.receipt(), err
})

// MessageAck marks a message as read.
var MessageAck = capability.DefineWrite(capability.Spec{
	ID: "comms.message.ack", Summary: "Acknowledge a message that you received",
	Description: "It leaves your unread list, and its sender sees `acknowledged`. Doing this again changes nothing.",
	Examples:    []string{"mosaic comms message ack 683e4c"},
	Effect:      capability.BoundedMutation, Idempotency: capability.ProviderNative, Credential: capability.SeatCredential, Timeout: timeout,
}, func(ctx context.Context, w *capability.Write, o Office, in IDInput) (Receipt, error) {
	m, err := o.find(ctx, "id", in.ID)
	if err != nil {
		return Receipt{}, err
	}
	if m.To != o.Self {
		return Receipt{}, envelope.Denied.New("message.not_owner", "only %s can acknowledge this message; `mosaic comms message status %s` shows whether it has", m.To, m.ID).At("id")
	}
	done := m.receipt()
	done.Delivery = Acknowledged
	return capability.Once(ctx, w, capability.Step[capability.None, Receipt]{
		Name: "acknowledge the message",
		Send: func(ctx context.Context, _ capability.None) (Receipt, error) {
			defer o.flush(ctx, nil)
			if m.Delivery == Acknowledged {
				return done, nil
			}
			return done, m.on.Acknowledge(ctx, m.Message)
		},
		Find: func(ctx context.Context, _ capability.None) ([]Receipt, error) {
			unreachable := m.on.Refresh(ctx)
			if now, _, err := m.on.Message(ctx, m.ID); err != nil || now.Delivery != Acknowledged {
				return nil, envelope.Join(err, unreachable)
			}
			return []Receipt{done}, nil
		},
	})
})
