package chat

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

const (
	// MaxTurns is how often a model is asked in one reply.
	MaxTurns     = 25
	replyTimeout = 30 * time.Minute
	// remembered is the most messages that are read for a model's window.
	remembered = 1000
	// rememberedBytes bounds them together, at a few times the largest window.
	rememberedBytes = 8 << 20
)

// SendInput is a message to the agent.
type SendInput struct {
	ConversationID string             `json:"conversationId" flag:"conversation" role:"argument" validate:"max=64" help:"The conversation to go on with (default: a new one)"`
	Provider       string             `json:"provider" role:"argument" validate:"max=64" help:"The model provider (default: the conversation's, else the first)"`
	ModelID        string             `json:"modelId" flag:"model" role:"argument" validate:"max=200" help:"The model (default: the conversation's, else the provider's newest)"`
	Content        capability.Private `json:"content" role:"input" validate:"required" help:"Your message"`
}

// Send stores a message, and has the agent answer it.
var Send = capability.DefineWrite(func() capability.Spec {
	s := spec("chat.message.send", "send", "POST /api/chat/messages", "Send a message, and get the agent's reply", " --input question.md")
	s.Description = "The agent calls capabilities with your rights. Its reply goes on, and is stored, even if you leave."
	s.Effect, s.Credential, s.Confidential = capability.BoundedMutation, capability.ServiceCredential, true
	s.Kept = []string{"conversationId"}
	s.Streams, s.Timeout = reflect.TypeFor[Event](), replyTimeout+time.Minute
	return s
}(), func(ctx context.Context, w *capability.Write, d *Desk, in SendInput) (Reply, error) {
	var a *agent
	reply, err := capability.Once(ctx, w, capability.Step[sentMark, Reply]{
		Name: "store the message",
		Prepare: func(ctx context.Context) (_ sentMark, err error) {
			if a, err = d.prepare(ctx, in); err != nil {
				return sentMark{}, err
			}
			return sentMark{a.id, now()}, nil
		},
		Send: func(ctx context.Context, mark sentMark) (Reply, error) {
			return a.answer(ctx, string(in.Content), mark.At)
		},
		Find: d.findReply,
	})
	if err == nil && reply.Ending == endedByCrash {
		err = envelope.Failed.New("chat.interrupted", "your message is stored, but %s; say \"go on\" in that conversation", endedByCrash).WithData()
	}
	return reply, err
})

// sentMark tells a message from the others of its conversation.
type sentMark struct {
	ConversationID string    `json:"conversationId"`
	At             time.Time `json:"at"`
}

// findReply returns how far the reply to a message got, if that message was stored.
func (d *Desk) findReply(ctx context.Context, mark sentMark) ([]Reply, error) {
	messages, err := d.Store.Messages(ctx, mark.ConversationID, remembered, rememberedBytes)
	start := slices.IndexFunc(messages, func(m Message) bool { return m.Role == model.User && m.CreatedAt.Equal(mark.At) })
	if start < 0 {
		return nil, err
	}
	messages = messages[start+1:]
	if next := slices.IndexFunc(messages, func(m Message) bool { return m.Role == model.User }); next >= 0 {
		messages = messages[:next]
	}
	return []Reply{replyEndingIn(mark.ConversationID, messages)}, err
}

// answer stores the caller's message, and writes the reply while the caller listens.
func (a *agent) answer(ctx context.Context, content string, at time.Time) (Reply, error) {
	release, err := a.occupy(ctx, a.id)
	if err != nil {
		return Reply{}, err
	}
	replying, stop := a.untilStopped(ctx, a.id)
	if err = a.begin(ctx, content, at); err != nil {
		stop()
		release()
		return Reply{}, err
	}
	a.replies.Store(a.id, a.live)
	a.publish(Event{})
	var reply Reply
	_ = capability.Together(func() error { // so a slow listener does not hold the model up
		ended, err := Reply{}, errors.New("the reply broke off")
		defer func() {
			stop()
			a.replies.Delete(a.id)
			release()
			a.update(func() { a.over, a.reply, a.err = true, ended, err })
		}()
		ended, err = a.run(replying)
		return nil
	}, func() error {
		reply, err = a.relay(ctx, 0)
		return nil
	})
	return reply, err
}

// untilStopped returns the context of a reply. Its cause says why it ended.
func (d *Desk) untilStopped(ctx context.Context, id string) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	d.Store.OnStop(ctx, id, func() { cancel(errors.New("stopped")) })
	closing := context.AfterFunc(d.Open, func() { cancel(errors.New("mosaicd was shut down")) })
	attended, leave := d.Attend(context.WithoutCancel(ctx), capability.Current(ctx).Actor)
	context.AfterFunc(attended, func() { cancel(errors.New("your access was changed")) })
	late := time.AfterFunc(replyTimeout, func() { cancel(errors.New("it ran out of time")) })
	return ctx, func() { closing(); late.Stop(); cancel(nil); leave() }
}

// prepare finds the conversation and the model. It stores nothing.
func (d *Desk) prepare(ctx context.Context, in SendInput) (_ *agent, err error) {
	c := Conversation{ID: envelope.NewID(), Title: titleOf(string(in.Content)), CreatedAt: now()}
	if in.ConversationID != "" {
		if c, err = d.Store.Conversation(ctx, owner(ctx), in.ConversationID); err != nil {
			return nil, err
		}
	}
	provider, err := d.Providers.Find(ctx, cmp.Or(in.Provider, c.Provider))
	if err != nil {
		return nil, err
	}
	if provider.ID != c.Provider {
		c.Model = ""
	}
	a := &agent{Desk: d, live: &live{id: c.ID}, owner: owner(ctx), formerModel: c.Model}
	if a.request.Model, err = d.Providers.Choose(ctx, provider, cmp.Or(in.ModelID, c.Model)); err != nil {
		return nil, err
	}
	c.Provider, c.Model = provider.ID, a.request.Model.ID
	a.conversation = c
	a.client, err = d.Providers.Open(ctx, provider)
	return a, err
}

// begin equips the agent, and stores the caller's message.
func (a *agent) begin(ctx context.Context, content string, at time.Time) error {
	earlier, err := a.Store.Messages(ctx, a.id, remembered, rememberedBytes)
	if err == nil {
		err = a.equip(ctx)
	}
	if err != nil {
		return err
	}
	for _, m := range earlier {
		a.history = append(a.history, m.Message)
	}
	_, err = a.keep(ctx, Message{Message: model.Message{Role: model.User, Content: content}, CreatedAt: at})
	return err
}

func now() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

func titleOf(content string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(content), "\n")
	title := []rune(strings.Join(strings.FieldsFunc(line[:min(len(line), 400)], func(c rune) bool { return c <= ' ' || c == utf8.RuneError }), " "))
	if len(title) > 60 {
		return string(title[:60]) + "…"
	}
	return string(title)
}
