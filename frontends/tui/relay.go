package tui

import (
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// news is an event of a reply, or else word that the connection is lost.
type news struct {
	chat.Event
	lost bool
}

// relay carries one reply from mosaicd, across dropped connections. It may tell a message
// twice, and a token never.
type relay struct {
	invoker capability.Invoker
	tell    func(news)
	// patience is how long it tries to reconnect.
	patience time.Duration

	// id is the conversation's, once the message is known to be in it.
	id   string
	next int
}

// dropped reports whether a call ended with no word from mosaicd on the reply.
func dropped(err error) bool {
	return slices.Contains([]string{"broker.no_reply", "broker.unreachable", "call.timeout", "operation.in_progress"}, envelope.CodeOf(err))
}

// send posts a message at most once, and relays the reply to its end.
func (r *relay) send(ctx context.Context, in chat.SendInput) (reply chat.Reply, err error) {
	key := capability.WithKey(envelope.NewID())
	post := func() error {
		res, err := chat.Send.Call(r.listening(ctx), r.invoker, in, key)
		reply = res.Data
		return err
	}
	err = post()
	if doubt := err; r.id == "" && dropped(err) && envelope.StatusOf(err) == envelope.Uncertain {
		// It may have arrived. Under the same key, it is sent again only if it has not.
		if err = r.persist(ctx, func() bool { return r.id == "" }, post); r.id == "" && dropped(err) {
			return reply, doubt
		}
	}
	switch {
	case r.id != "" && dropped(err):
		r.tell(news{lost: true})
		return r.follow(ctx, r.id)
	case r.id != "" || err != nil:
		return reply, err
	case in.ConversationID != "": // it had arrived, and the key gives only the verdict
		return r.follow(ctx, in.ConversationID)
	}
	return reply, envelope.Uncertain.New("chat.missed", "the message arrived, but the connection dropped before its reply; it is your latest conversation")
}

// follow relays what is left of a conversation's latest reply.
func (r *relay) follow(ctx context.Context, id string) (reply chat.Reply, err error) {
	r.id = id
	err = r.persist(ctx, func() bool { return true }, func() error {
		// The last event comes again, which shows that the connection is back even while the model is silent.
		res, err := chat.Follow.Call(r.listening(ctx), r.invoker, chat.FollowInput{Ref: chat.Ref{ID: id}, From: max(r.next-1, 0)})
		if reply = res.Data; err != nil {
			return err
		}
		return r.catchUp(ctx)
	})
	if dropped(err) {
		err = envelope.Uncertain.New("chat.disconnected", "the message arrived, but mosaicd has been out of reach for %s; later, open the conversation to see the reply", r.patience)
	}
	return reply, err
}

// catchUp tells the reply's stored messages, since a reply that is over has no events.
func (r *relay) catchUp(ctx context.Context) error {
	stored, err := messages(ctx, r.invoker, r.id)
	first := len(stored)
	for first > 0 && stored[first-1].Role != model.User {
		first--
	}
	for _, m := range stored[first:] {
		r.tell(news{Event: chat.Event{ConversationID: r.id, Message: &m}})
	}
	return err
}

// persist repeats a call that has dropped or is safe to repeat, while it is wanted. Each event renews its patience.
func (r *relay) persist(ctx context.Context, wanted func() bool, call func() error) error {
	for poller, seen := capability.NewPoller(r.patience), r.next; ; {
		err := call()
		if err == nil || !dropped(err) && !envelope.Classify(err, envelope.Failed).Retryable || !wanted() {
			return err
		}
		if r.tell(news{lost: true}); r.next > seen {
			poller, seen = capability.NewPoller(r.patience), r.next
		}
		if !poller.Again(ctx) {
			return err
		}
	}
}

func (r *relay) listening(ctx context.Context) context.Context {
	return capability.WithProgress(ctx, func(p envelope.Progress) error {
		var e chat.Event
		if json.Unmarshal(p.Item, &e) == nil { // a status line has no item
			if e.N < r.next {
				e.Token = ""
			}
			r.id, r.next = e.ConversationID, e.N+1
			r.tell(news{Event: e})
		}
		return nil
	})
}

// shown is the most messages of a conversation that are loaded.
const shown = 500

func messages(ctx context.Context, invoker capability.Invoker, id string) ([]chat.Message, error) {
	res, err := chat.Messages.Call(ctx, invoker, chat.MessagesInput{Ref: chat.Ref{ID: id}, Page: capability.Page{Limit: shown}})
	return res.Data.Items, err
}
