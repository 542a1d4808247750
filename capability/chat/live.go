package chat

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// Event is one step of a reply. The first has neither a token nor a message.
type Event struct {
	ConversationID string `json:"conversationId"`
	// N counts the events of this reply, from 0.
	N int `json:"n"`
	// Token is more of the text that the next message will hold.
	Token string `json:"token,omitzero"`
	// Message has just been stored: the assistant's turn, or a tool's result.
	Message *Message `json:"message,omitzero"`
}

// Text implements capability.Texter: the events together are what the assistant said, each turn ending its line.
func (e Event) Text() string {
	if m := e.Message; m != nil && m.Role == model.Assistant && m.Content != "" && !strings.HasSuffix(m.Content, "\n") {
		return "\n"
	}
	return e.Token
}

// Reply says how a reply ended.
type Reply struct {
	ConversationID string `json:"conversationId"`
	// Content is the text of its last message.
	Content string `json:"content" view:"block"`
	Ending  string `json:"ending,omitzero"`
}

// live is a reply under way, from which any number of listeners read at their own pace.
type live struct {
	id string

	mu     sync.Mutex
	events []Event
	grown  chan struct{} // nil unless someone waits
	over   bool
	reply  Reply
	err    error
}

// replies holds the *live of each conversation that this replica is answering.
type replies = sync.Map

func (l *live) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if change(); l.grown != nil {
		close(l.grown)
		l.grown = nil
	}
}

func (l *live) publish(e Event) {
	l.update(func() {
		e.ConversationID, e.N = l.id, len(l.events)
		l.events = append(l.events, e)
	})
}

// since returns the events from n on, and a channel for more unless the reply is over.
func (l *live) since(n int) (_ []Event, more <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.grown == nil && !l.over {
		l.grown = make(chan struct{})
	}
	return l.events[min(n, len(l.events)):], l.grown
}

// relay passes the events from n on to the caller while it listens, and waits for the end.
func (l *live) relay(ctx context.Context, n int) (Reply, error) {
	for listening := true; ; {
		events, more := l.since(n)
		for _, e := range events {
			listening = listening && capability.Emit(ctx, e) == nil
		}
		if n += len(events); more == nil {
			return l.reply, l.err
		}
		select {
		case <-more:
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

// FollowInput says where to take a reply up.
type FollowInput struct {
	Ref
	From int `json:"from" role:"argument" validate:"min=0" help:"The number of the first event wanted"`
}

// Follow takes up a reply after a dropped connection.
var Follow = capability.Define(func() capability.Spec {
	s := spec("chat.reply.follow", "follow", "GET /api/chat/conversations/{id}/reply", "Follow the reply that is being written, or show the last", exampleID)
	s.Description = "On another replica than the one that writes it, there are no events: it waits for the end."
	s.Streams, s.Timeout = reflect.TypeFor[Event](), replyTimeout
	return s
}(), func(ctx context.Context, d *Desk, in FollowInput) (Reply, error) {
	if _, err := d.Store.Conversation(ctx, owner(ctx), in.ID); err != nil {
		return Reply{}, err
	}
	if l, here := d.replies.Load(in.ID); here {
		reply, err := l.(*live).relay(ctx, in.From)
		if reply.ConversationID != "" { // how it ended is news here, and no failure of this call
			err = nil
		}
		return reply, err
	}
	return d.lastReply(ctx, in.ID)
})

// lastReply waits until nobody occupies a conversation.
func (d *Desk) lastReply(ctx context.Context, id string) (Reply, error) {
	for {
		release, err := d.occupy(ctx, id)
		if err == nil {
			release()
			break
		}
		if envelope.CodeOf(err) != "conversation.busy" || !capability.Pause(ctx, 50*time.Millisecond) {
			return Reply{}, err
		}
	}
	last, err := d.Store.Messages(ctx, id, 1, rememberedBytes)
	return replyEndingIn(id, last), err
}

// endedByCrash is the ending of a reply that nobody is writing, and that has no last message.
const endedByCrash = "mosaicd ended before the reply did"

func replyEndingIn(id string, messages []Message) Reply {
	last := len(messages) - 1
	if last < 0 || messages[last].Role != model.Assistant || len(messages[last].Calls) > 0 {
		return Reply{ConversationID: id, Ending: endedByCrash}
	}
	return Reply{id, messages[last].Content, messages[last].Ending}
}

// Stop ends a reply.
var Stop = capability.Define(func() capability.Spec {
	s := spec("chat.reply.stop", "stop", "POST /api/chat/conversations/{id}/stop", "Stop the reply that is being written", exampleID)
	s.Description = "Its text so far is kept. A tool that is running is left to finish."
	s.Effect, s.Idempotency = capability.BoundedMutation, capability.ProviderNative
	return s
}(), func(ctx context.Context, d *Desk, in Ref) (Ref, error) {
	if _, err := d.Store.Conversation(ctx, owner(ctx), in.ID); err != nil {
		return Ref{}, err
	}
	return in, d.Store.Stop(ctx, in.ID)
})
