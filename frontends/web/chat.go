package web

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
)

type conversation struct {
	ID string
	// Current is nil in a new conversation.
	Current *reading[chat.Conversation]
	All     *reading[capability.List[chat.Conversation]]
	Models  *reading[capability.List[model.Model]]
	Stored  capability.List[chat.Message]
}

func loadChat(v *visit) (c conversation, err error) {
	c.All, c.Models = read(v, chat.List, v.page()), read(v, model.ModelList, capability.None{})
	if c.ID = v.r.PathValue("id"); c.ID != "" {
		c.Current = read(v, chat.View, chat.Ref{ID: c.ID})
		c.Stored, err = need(v, chat.Messages, chat.MessagesInput{Ref: chat.Ref{ID: c.ID}, Page: v.page()})
	}
	return c, err
}

// asked returns how many of the messages there are up to the user's last.
func (c conversation) asked() int {
	for i, m := range slices.Backward(c.Stored.Items) {
		if m.Role == model.User {
			return i + 1
		}
	}
	return 0
}

// Earlier returns the turns up to the user's last.
func (c conversation) Earlier() []turn { return turnsOf(c.Stored.Items[:c.asked()]) }

// Reply returns the turns after that.
func (c conversation) Reply() []turn { return turnsOf(c.Stored.Items[c.asked():]) }

// Unfinished returns the number of the user's last message if its reply has not ended, or else 0.
func (c conversation) Unfinished() int64 {
	messages := c.Stored.Items
	if n := len(messages); n == 0 || messages[n-1].Role == model.Assistant && len(messages[n-1].Calls) == 0 {
		return 0
	}
	return messages[max(c.asked()-1, 0)].Seq
}

// turn is a message with the results of its tool calls.
type turn struct {
	chat.Message
	Uses []use
}

// use is a tool call. Its Verdict is empty while it runs.
type use struct {
	model.Call
	Verdict, Result string
}

func turnsOf(messages []chat.Message) (turns []turn) {
	for _, m := range messages {
		if m.Role != model.ToolResult {
			t := turn{Message: m}
			for _, call := range m.Calls {
				t.Uses = append(t.Uses, use{Call: call})
			}
			turns = append(turns, t)
		} else if len(turns) > 0 {
			uses := turns[len(turns)-1].Uses
			if i := slices.IndexFunc(uses, func(u use) bool { return u.ID == m.CallID && u.Verdict == "" }); i >= 0 {
				uses[i].Verdict, uses[i].Result = m.Verdict, m.Content
			}
		}
	}
	return turns
}

// Draft returns the text of a message that could not be sent.
func (v *visit) Draft() string {
	if v.posted == nil {
		return ""
	}
	return v.posted.values.Get("content")
}

// sendMessage leads to the conversation as soon as the message is stored. The reply goes on without the request.
func sendMessage(v *visit) {
	s := v.submit(untilStarted{v.calls}, chat.Send.Definition, func(req *envelope.Request) {
		if provider, id, chosen := strings.Cut(v.r.PostForm.Get("_model"), " "); chosen {
			req.Arguments["provider"], req.Arguments["modelId"] = provider, id
		}
	})
	v.r.SetPathValue("id", s.values.Get("conversationId"))
	if s.problem() != nil {
		pageOf("chat", loadChat).show(v)
		return
	}
	if reply := dataOf[chat.Reply](s); reply != nil { // a second click gets no data
		v.r.SetPathValue("id", reply.ConversationID)
	}
	v.redirect(strings.TrimSuffix("/chat/"+url.PathEscape(v.r.PathValue("id")), "/"), "")
}

// untilStarted answers a call that streams with its first item, as a success.
type untilStarted struct{ capability.Invoker }

func (u untilStarted) Invoke(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
	answers := make(chan envelope.Raw, 2)
	go func() {
		answers <- u.Invoker.Invoke(capability.WithProgress(ctx, func(p envelope.Progress) error {
			answers <- envelope.WithData(envelope.Answer(req), p.Item)
			return context.Canceled // which ends the stream, and not the call
		}), req, input)
	}()
	return <-answers
}

// drawPause is the least time between two drawings of a reply.
const drawPause = 60 * time.Millisecond

// followReply streams the reply that is being written, each time whole and as HTML, and then why it ended.
func followReply(v *visit) {
	var mu sync.Mutex
	var stored []chat.Message
	var draft strings.Builder
	var ended envelope.Result[chat.Reply]
	changed := make(signal, 1)
	ctx, cancel := context.WithCancel(v.ctx)
	v.reads.Go(func() {
		defer cancel()
		ended, _ = chat.Follow.Call(listening(ctx, func(e chat.Event) error {
			mu.Lock()
			defer mu.Unlock()
			if draft.WriteString(e.Token); e.Message != nil {
				stored = append(stored, *e.Message)
				draft.Reset()
			}
			changed.raise()
			return nil
		}), v.calls, chat.FollowInput{Ref: chat.Ref{ID: v.r.PathValue("id")}}, capability.WithCorrelationID(browsing))
	})
	v.relay(ctx, changed, drawPause, func() {
		mu.Lock()
		turns := append(turnsOf(stored), turn{Message: chat.Message{Message: model.Message{Role: model.Assistant, Content: draft.String()}}})
		mu.Unlock()
		html, _ := v.fragment("turns", turns) // the page itself would report a fault in it
		v.emit("reply", string(html))
	})
	if v.reads.Wait(); ended.Status != envelope.Unavailable { // else the browser connects anew
		v.emit("end", ended.Data.Ending)
	}
}
