package chatapi

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/zishang520/socket.io/servers/socket/v3"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/frontends/httpapi"
)

// maxCalls is how many of one socket's events may be under way.
const maxCalls = 16

// connection is one client in the namespace.
type connection struct {
	ctx     context.Context
	socket  *socket.Socket
	invoker capability.Invoker
	calls   chan struct{}
}

// request holds every member that a client's event can have.
type request struct {
	Content        string `json:"content"`
	ConversationID string `json:"conversationId"`
	Provider       string `json:"provider"`
	ModelID        string `json:"modelId"`
	From           int    `json:"from"`
	IdempotencyKey string `json:"idempotencyKey"`
}

// report holds every member that one of our events can have.
type report struct {
	ConversationID string `json:"conversationId,omitempty"`
	Token          string `json:"token,omitempty"`
	N              int    `json:"n,omitempty"`
	Message        string `json:"message,omitempty"`
	Code           string `json:"code,omitempty"`
	Content        string `json:"content,omitempty"`
	Ending         string `json:"ending,omitempty"`
	CallID         string `json:"toolCallId,omitempty"`
	Name           string `json:"name,omitempty"`
	Verdict        string `json:"verdict,omitempty"`
}

func serve(ctx context.Context, door httpapi.Door, s *socket.Socket) {
	handshake := s.Request().Request()
	ctx, leave := door.Attend(ctx, handshake)
	c := connection{ctx, s, door.Caller(handshake), make(chan struct{}, maxCalls)}
	context.AfterFunc(ctx, func() { s.Disconnect(true) })
	_ = s.On("disconnect", func(...any) { leave() })
	c.on("message", func(r request) {
		in := chat.SendInput{ConversationID: r.ConversationID, Provider: r.Provider, ModelID: r.ModelID, Content: capability.Private(r.Content)}
		stream(c, r, chat.Send, in, capability.WithKey(r.IdempotencyKey))
	})
	c.on("resume", func(r request) {
		stream(c, r, chat.Follow, chat.FollowInput{Ref: chat.Ref{ID: r.ConversationID}, From: r.From})
	})
	c.on("stop", func(r request) {
		if _, err := chat.Stop.Call(ctx, c.invoker, chat.Ref{ID: r.ConversationID}); err != nil {
			c.fail(r.ConversationID, err)
		}
	})
}

func (c connection) on(event string, handle func(request)) {
	_ = c.socket.On(event, func(args ...any) {
		var r request
		if text, _ := json.Marshal(append(args, nil)[0]); json.Unmarshal(text, &r) != nil { // the library has decoded it loosely
			c.fail("", envelope.Invalid.New("input.invalid", "the payload must be an object such as {content, conversationId}"))
			return
		}
		select {
		case c.calls <- struct{}{}:
			go func() { handle(r); <-c.calls }()
		default:
			c.fail(r.ConversationID, envelope.Unavailable.New("request.busy", "this socket has %d calls under way; let some finish", maxCalls))
		}
	})
}

func (c connection) fail(conversationID string, err error) {
	e := envelope.Classify(err, envelope.Failed)
	_ = c.socket.Emit("error", report{ConversationID: conversationID, Message: e.Message, Code: e.Code})
}

// stream makes a call, and tells the client of each step and then of its end.
func stream[In any](c connection, r request, call capability.Capability[In, chat.Reply], in In, options ...capability.CallOption) {
	res, err := call.Call(capability.WithProgress(c.ctx, c.progress), c.invoker, in, options...)
	id := cmp.Or(res.Data.ConversationID, r.ConversationID)
	if err != nil {
		c.fail(id, err)
		return
	}
	_ = c.socket.Emit("end", report{ConversationID: id, Content: res.Data.Content, Ending: res.Data.Ending})
}

func (c connection) progress(p envelope.Progress) error {
	var e chat.Event
	if p.Item == nil { // a status line
		return nil
	}
	if err := json.Unmarshal(p.Item, &e); err != nil {
		return err
	}
	emit := func(event string, r report) {
		r.ConversationID, r.N = e.ConversationID, e.N
		_ = c.socket.Emit(event, r)
	}
	switch m := e.Message; {
	case e.N == 0:
		emit("start", report{})
	case m == nil:
		emit("token", report{Token: e.Token})
	case m.CallID != "":
		emit("result", report{CallID: m.CallID, Verdict: m.Verdict})
	default:
		for _, call := range m.Calls {
			emit("tool", report{CallID: call.ID, Name: call.Name})
		}
	}
	return c.ctx.Err()
}
