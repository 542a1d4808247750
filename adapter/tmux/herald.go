package tmux

import (
	"context"
	"os"
	"time"

	"github.com/mosaicstack/mosaic/adapter/mailbox"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/comms"
)

// backlog is how many unread messages a seat is told of when it starts.
const backlog = 100

// Herald tells the agents in started seats of the messages that another transport holds
// for them, each at most once and only while it is unread. That changes no message's
// delivery. Its own queue has only ids and times.
type Herald struct {
	// Arrivals, if set, returns a channel that is closed when a seat gets mail. It is for
	// mail that other processes store too.
	Arrivals func(comms.Address) <-chan struct{}

	queue Transport
	mail  comms.Mailbox
	// met holds when each seat's terminal was made, once its backlog is queued.
	met map[comms.Address]time.Time
	// news holds what Arrivals gave before each seat's mail was last looked at.
	news map[comms.Address]<-chan struct{}
}

// NewHerald returns a herald of mail, which types as t does. t must have Terminals, and
// a Store that nothing else uses.
func NewHerald(t Transport, mail comms.Mailbox) *Herald {
	t.original = func(ctx context.Context, notice comms.Message) (comms.Message, error) {
		m, found, err := mail.Message(ctx, notice.ID)
		if !found { // as after a restore
			m, m.Delivery = notice, comms.Acknowledged
		}
		return m, err
	}
	return &Herald{queue: t, mail: mail, met: map[comms.Address]time.Time{}, news: map[comms.Address]<-chan struct{}{}}
}

// Announcing returns t, with a notice queued for each message that it takes to a started seat.
func (h *Herald) Announcing(t comms.Transport) comms.Transport { return announcing{t, h} }

type announcing struct {
	comms.Transport
	herald *Herald
}

func (a announcing) Send(ctx context.Context, m comms.Message) (comms.Delivery, error) {
	delivery, err := a.Transport.Send(ctx, m)
	if err == nil {
		if hitch := a.herald.enqueue(context.WithoutCancel(ctx), m); hitch != nil {
			capability.Current(ctx).Note("tmux.held", "the message is stored, but %s may not be told of it: %s", m.To, reason(hitch))
		}
	}
	return delivery, err
}

func (h *Herald) enqueue(ctx context.Context, m comms.Message) error {
	server := h.queue.serverOf(m.To)
	if server.Path == "" {
		return nil
	}
	notice := comms.Message{Header: comms.Header{ID: m.ID, To: m.To, SentAt: m.SentAt, Delivery: comms.Queued}}
	return h.queue.Put(ctx, mailbox.Record{Message: notice, Source: server.socket()})
}

// Tell types what is queued into every started seat that is ready. Only one call may run at a time.
func (h *Herald) Tell(ctx context.Context) {
	started := h.queue.started()
	for _, seat := range started {
		info, err := os.Stat(h.queue.Terminals.Terminal(string(seat)))
		if err == nil && !h.met[seat].Equal(info.ModTime()) && h.catchUp(ctx, comms.Query{To: seat, Unread: true, Limit: backlog}) == nil {
			h.met[seat] = info.ModTime()
		}
		if h.Arrivals != nil {
			h.keepUp(ctx, seat)
		}
	}
	if len(started) > 0 {
		h.queue.Flush(ctx)
	}
}

// keepUp queues a seat's newest mail, if any has come since it last looked.
func (h *Herald) keepUp(ctx context.Context, seat comms.Address) {
	if news, looked := h.news[seat]; looked {
		select {
		case <-news:
		default:
			return
		}
	}
	if news := h.Arrivals(seat); h.catchUp(ctx, comms.Query{To: seat, Limit: backlog}) == nil {
		h.news[seat] = news
	}
}

// catchUp queues the unread among what came past Announcing: before a seat was started,
// just before a crash, or through another replica.
func (h *Herald) catchUp(ctx context.Context, q comms.Query) error {
	mail, err := h.mail.Inbox(ctx, q)
	for i := 0; i < len(mail) && err == nil; i++ {
		if mail[i].Delivery != comms.Acknowledged {
			err = h.enqueue(ctx, mail[i])
		}
	}
	return err
}
