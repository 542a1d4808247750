package chat

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

// agent writes one reply.
type agent struct {
	*Desk
	*live
	owner        string
	conversation Conversation
	// formerModel is what the conversation had with this provider, if anything.
	formerModel string
	client      model.Client
	// request has all but the messages, which are cut from history for each turn.
	request model.Request
	history []model.Message
	toolbox toolbox
}

// keep stores a message, even once the reply has been stopped.
func (a *agent) keep(ctx context.Context, m Message) (_ Message, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	m.Content, m.CreatedAt = strings.ToValidUTF8(m.Content, "\uFFFD"), cmp.Or(m.CreatedAt, now())
	m.Seq, err = a.Store.Add(ctx, a.owner, a.conversation, m)
	a.history, a.conversation.UpdatedAt = append(a.history, m.Message), m.CreatedAt
	return m, err
}

// say is keep for a message that listeners have yet to see.
func (a *agent) say(ctx context.Context, m Message) error {
	m, err := a.keep(ctx, m)
	if err == nil {
		a.publish(Event{Message: &m})
	}
	return err
}

// run asks the model until it calls no more tools. The caller's message is stored by now,
// so whatever goes wrong is Failed, and comes with the reply so far.
func (a *agent) run(ctx context.Context) (Reply, error) {
	for turns := 1; ; turns++ {
		m, failure := a.turn(ctx)
		if turns == 1 && envelope.CodeOf(failure) == model.CodeRefused { // so that a mistyped model does not fail the next message too
			a.conversation.Model = a.formerModel
		}
		if turns == MaxTurns && len(m.Calls) > 0 {
			m.Calls, m.Ending = nil, fmt.Sprintf("it reached the limit of %d turns; say \"go on\" for more", MaxTurns)
		}
		err := a.say(ctx, m)
		for i := 0; i < len(m.Calls) && err == nil; i++ {
			err = a.say(ctx, Message{Message: a.toolbox.use(ctx, m.Calls[i])})
		}
		reply := Reply{a.id, m.Content, m.Ending}
		if err = cmp.Or(failure, err); err != nil {
			e := envelope.Classify(err, envelope.Failed)
			return reply, envelope.Failed.New(e.Code, "%s", e.Message).Quoting(e.Quote).WithData()
		}
		if len(m.Calls) == 0 {
			return reply, nil
		}
	}
}

// turn asks the model once. It always returns a message to store: after a failure, the text so far.
func (a *agent) turn(ctx context.Context) (Message, error) {
	var text strings.Builder
	turn, err := a.ask(ctx, func(token string) {
		token = strings.ToValidUTF8(token, "\uFFFD")
		text.WriteString(token)
		a.publish(Event{Token: token})
	})
	m := Message{Message: model.Message{Role: model.Assistant, Content: text.String()}, Usage: turn.Usage}
	switch {
	case ctx.Err() != nil:
		m.Ending, err = context.Cause(ctx).Error(), nil
	case err != nil:
		m.Ending = capability.Current(ctx).Masker.Text(envelope.Classify(err, envelope.Failed).Message)
	case turn.Ending != "": // a call's arguments may be incomplete
		m.Ending = turn.Ending
	case len(turn.Calls) == 0 && strings.TrimSpace(m.Content) == "":
		m.Ending = "the model gave an empty answer"
	default:
		m.Calls, m.Native = turn.Calls, turn.Native
	}
	return m, err
}

// ask fits the history into the window, and into a smaller one each time that the provider finds it too long.
func (a *agent) ask(ctx context.Context, token func(string)) (model.Turn, error) {
	for room := roomIn(a.request); ctx.Err() == nil; {
		req := a.request
		req.Messages = fit(a.history, room)
		turn, err := a.client.Stream(ctx, req, token)
		sent := size(req.Messages)
		if room = sent / 2; envelope.CodeOf(err) != model.CodeTooLong || size(fit(a.history, room)) >= sent {
			return turn, err
		}
	}
	return model.Turn{}, ctx.Err()
}
