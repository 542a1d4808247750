package daemon_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/audit"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func (s site) ada() capability.Invoker { return s.User("ada", policy.UserRole) }

func (s site) say(as capability.Invoker, conversation, text string) chat.Reply {
	s.t.Helper()
	res, err := chat.Send.Call(s.t.Context(), as, chat.SendInput{ConversationID: conversation, Content: capability.Private(text)})
	s.NoErr(err)
	return res.Data
}

func (s site) messages(id string) []chat.Message {
	res, err := chat.Messages.Call(s.t.Context(), s.ada(), chat.MessagesInput{Ref: chat.Ref{ID: id}, Page: capability.Everything})
	s.NoErr(err)
	return res.Data.Items
}

func hearing(ctx context.Context, hear func(chat.Event)) context.Context {
	return capability.WithProgress(ctx, func(p envelope.Progress) error {
		var e chat.Event
		err := json.Unmarshal(p.Item, &e)
		hear(e)
		return err
	})
}

func TestWithNoProviderChatSaysHowToAddOne(t *testing.T) {
	s := newSite(t)
	s.expect(s.as(s.TokenOf("ada", policy.UserRole), "POST /api/chat/messages", `{"content": "hello"}`), 503, "mosaic secret provider set model-anthropic")
	s.expect(s.as(s.TokenOf("ada", policy.UserRole), "GET /api/chat/conversations", ""), 200, `"items":[]`)
}

func TestTheAgentActsAsItsUserAndInTheTrail(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(modeltest.Echo))
	res, err := chat.Send.Call(t.Context(), s.ada(), chat.SendInput{Content: `call brain_project_create {"title": "Apollo"}`}, capability.WithCorrelationID("job-1"))
	s.NoErr(err)
	s.True(strings.HasPrefix(res.Data.Content, `{"status":"succeeded"`))
	s.expect(s.as(s.TokenOf("ada", policy.UserRole), "GET /api/brain/projects", ""), 200, "Apollo")
	trail, _ := audit.EventList.Call(t.Context(), s.As(mosaictest.Operator), audit.ListInput{Filter: audit.Filter{Correlation: "job-1", Capability: "brain.project.create"}})
	s.True(len(trail.Data.Items) == 2 && trail.Data.Items[0].Actor.Kind == policy.User)
	s.True(!strings.Contains(s.say(s.User("bob", policy.UserRole), "", "call brain_project_list {}").Content, "Apollo"))
	for _, call := range []string{"git_issue_list {}", "policy_show {}", "brain_project_create {oops"} {
		s.True(!strings.Contains(s.say(s.ada(), res.Data.ConversationID, "call "+call).Content, `"succeeded"`))
	}
}

func TestAnAdminsAgentGetsNoAdministrationAndReadsEnabledSkills(t *testing.T) {
	asked := make(chan model.Request, 1)
	s := newSite(t, mosaictest.WithModel(func(req model.Request) modeltest.Answer { asked <- req; return modeltest.Answer{Text: "ok"} }))
	root := s.User("root", policy.AdminRole)
	for name, enabled := range map[string]bool{"wanted": true, "shelved": false} {
		_, err := playbook.Install.Call(t.Context(), root, playbook.InstallInput{Name: name, Description: "x", Content: "y", Enabled: &enabled})
		s.NoErr(err)
	}
	res, err := chat.Send.Call(t.Context(), root, chat.SendInput{Content: "hello"})
	s.True(err == nil && !res.Has("chat.too_many_tools"))
	req := <-asked
	has := func(name string) bool {
		return slices.ContainsFunc(req.Tools, func(t model.Tool) bool { return t.Name == name })
	}
	s.True(has("git_issue_list") && has("brain_task_create") && has("coord_mission_view") && has("memory_insight_search") && has("agent_skill_view"))
	s.True(!slices.ContainsFunc([]string{"git_pr_merge", "policy_apply", "admin_user_list", "workspace_shell_run", "coord_task_report", "chat_message_send"}, has))
	s.True(strings.Contains(req.System, "- wanted") && !strings.Contains(req.System, "shelved"))
}

func TestAReplyOutlivesItsConnectionAndCanBeStopped(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(func(model.Request) modeltest.Answer { return modeltest.Answer{Text: "one two three", Hang: true} }))
	var ref chat.Ref
	ctx, drop := context.WithCancel(t.Context())
	_, err := chat.Send.Call(hearing(ctx, func(e chat.Event) { ref.ID = e.ConversationID; drop() }), s.ada(), chat.SendInput{Content: "count"})
	s.Equal(envelope.StatusOf(err), envelope.Uncertain)
	busy, _ := chat.Send.Call(t.Context(), s.ada(), chat.SendInput{ConversationID: ref.ID, Content: "again"})
	s.True(busy.Has("conversation.busy"))
	var text string
	res, err := chat.Follow.Call(hearing(t.Context(), func(e chat.Event) {
		if text += e.Token; e.Token == "three" {
			_, err := chat.Stop.Call(t.Context(), s.ada(), ref)
			s.NoErr(err)
		}
	}), s.ada(), chat.FollowInput{Ref: ref, From: 2})
	s.NoErr(err)
	s.Equal(text, "two three")
	s.Equal(res.Data, chat.Reply{ConversationID: ref.ID, Content: "one two three", Ending: "stopped"})
	s.Equal(s.messages(ref.ID)[1].Ending, "stopped")
}

func TestACutStreamKeepsItsTextAndFails(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(func(model.Request) modeltest.Answer { return modeltest.Answer{Text: "half a", Drop: true} }))
	res, _ := chat.Send.Call(t.Context(), s.ada(), chat.SendInput{Content: "hello"})
	s.True(res.Status == envelope.Failed && res.Has("provider.no_reply"))
	s.Equal(s.messages(res.Data.ConversationID)[1].Content, "half a")
}

func TestARefusedModelDoesNotBecomeTheConversations(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(func(req model.Request) modeltest.Answer {
		if req.Model.ID == "slip" {
			return modeltest.Answer{Status: 404}
		}
		return modeltest.Answer{Text: req.Model.ID}
	}))
	res, err := chat.Send.Call(t.Context(), s.ada(), chat.SendInput{ModelID: "unlisted", Content: "hello"})
	s.NoErr(err)
	_, err = chat.Send.Call(t.Context(), s.ada(), chat.SendInput{ConversationID: res.Data.ConversationID, ModelID: "slip", Content: "more"})
	s.Equal(envelope.CodeOf(err), model.CodeRefused)
	s.Equal(s.say(s.ada(), res.Data.ConversationID, "again").Content, "unlisted")
}

func TestTurnsAreBounded(t *testing.T) {
	var turns atomic.Int32
	s := newSite(t, mosaictest.WithModel(func(model.Request) modeltest.Answer {
		turns.Add(1)
		return modeltest.Answer{Calls: []model.Call{{ID: "c", Name: "identity_whoami"}}}
	}))
	s.True(strings.Contains(s.say(s.ada(), "", "loop").Ending, "limit of 25 turns"))
	s.Equal(turns.Load(), int32(chat.MaxTurns))
}

// interrupted sends a message whose reply never ends by itself, and calls f once it has begun.
func interrupted(t *testing.T, f func(site, account.UserInput) error) (site, envelope.Result[chat.Reply]) {
	s := newSite(t, mosaictest.WithModel(func(model.Request) modeltest.Answer { return modeltest.Answer{Text: "one", Hang: true} }))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	res, _ := chat.Send.Call(hearing(ctx, func(e chat.Event) {
		if e.Token == "one" {
			s.NoErr(f(s, account.UserInput{ID: mosaictest.Email("ada")}))
		}
	}), s.ada(), chat.SendInput{Content: "count"})
	return s, res
}

func TestABanEndsAReply(t *testing.T) {
	s, res := interrupted(t, func(s site, ada account.UserInput) error {
		_, err := account.UserBan.Call(t.Context(), s.As(mosaictest.Operator), account.BanInput{UserInput: ada})
		return err
	})
	s.True(res.Has("identity.ended") && res.Data.Content == "")
	_, err := account.UserUnban.Call(t.Context(), s.As(mosaictest.Operator), account.UserInput{ID: mosaictest.Email("ada")})
	s.NoErr(err)
	s.Equal(s.lastReply(s.signIn("ada")).Ending, "your access was changed")
}

// signIn opens another session for a user who exists.
func (s site) signIn(name string) redact.Secret {
	in := s.send(signIn, `{"email": "`+mosaictest.Email(name)+`", "password": "`+mosaictest.Password.Reveal()+`"}`)
	return redact.Secret(in.header.Get("Set-Auth-Token"))
}

// latest returns the path of a user's latest conversation.
func (s site) latest(token redact.Secret) string {
	return "/api/chat/conversations/" + dataIn[capability.List[chat.Conversation]](s, s.as(token, "GET /api/chat/conversations", "")).Items[0].ID
}

func (s site) lastReply(token redact.Secret) chat.Reply {
	return dataIn[chat.Reply](s, s.as(token, "GET "+s.latest(token)+"/reply", ""))
}

func TestSigningOutCutsTheStreamButNotTheReply(t *testing.T) {
	s, res := interrupted(t, func(s site, _ account.UserInput) error {
		s.expect(s.as(s.TokenOf("ada", policy.UserRole), "POST /api/auth/sign-out", "{}"), 200, "true")
		return nil
	})
	s.True(res.Status == envelope.Uncertain && res.Has("identity.ended"))
	again := s.signIn("ada")
	s.expect(s.as(again, "POST "+s.latest(again)+"/stop", ""), 200, "succeeded")
	s.Equal(s.lastReply(again).Ending, "stopped")
}

func TestAnEmptyAnswerIsNoWholeReply(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(func(model.Request) modeltest.Answer { return modeltest.Answer{} }))
	s.Equal(s.say(s.ada(), "", "hello").Ending, "the model gave an empty answer")
}

func TestAReplyDoesNotBringADeletedUsersConversationBack(t *testing.T) {
	s, res := interrupted(t, func(s site, ada account.UserInput) error {
		_, err := account.UserDelete.Call(t.Context(), s.As(mosaictest.Operator), ada)
		return err
	})
	s.True(res.Has("identity.ended"))
	s.True(strings.Contains(s.sendThatEnded(envelope.Failed), "conversation.not_found"))
}

// sendThatEnded waits for the trail's record of a message whose caller has been cut off.
func (s site) sendThatEnded(status envelope.Status) string {
	in := audit.ListInput{Filter: audit.Filter{Capability: chat.Send.ID, Status: status}}
	for clock := capability.NewPoller(20 * time.Second); ; s.True(clock.Again(s.t.Context())) {
		if trail, _ := audit.EventList.Call(s.t.Context(), s.As(mosaictest.Operator), in); len(trail.Data.Items) > 0 {
			return fmt.Sprint(trail.Data.Items[0])
		}
	}
}

func TestABanStopsTheTools(t *testing.T) {
	var s site
	s = newSite(t, mosaictest.WithModel(func(model.Request) modeltest.Answer {
		_, _ = account.UserBan.Call(t.Context(), s.As(mosaictest.Operator), account.BanInput{UserInput: account.UserInput{ID: mosaictest.Email("ada")}})
		return modeltest.Answer{Calls: []model.Call{{ID: "c", Name: "brain_project_create", Arguments: `{"title": "Apollo"}`}}}
	}))
	_, _ = chat.Send.Call(t.Context(), s.ada(), chat.SendInput{Content: "go"})
	s.sendThatEnded(envelope.Succeeded)
	s.expect(s.as(s.TokenOf("root", policy.AdminRole), "GET /api/brain/projects", ""), 200, `"items":[]`)
}

func TestAReplayedMessageNamesItsConversationAndKeepsNoText(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(modeltest.Echo))
	first, err := chat.Send.Call(t.Context(), s.ada(), chat.SendInput{Content: "hello"}, capability.WithKey("once"))
	s.True(err == nil && first.Data.Content != "")
	again, err := chat.Send.Call(t.Context(), s.ada(), chat.SendInput{Content: "hello"}, capability.WithKey("once"))
	s.True(err == nil && again.Has("operation.confidential"))
	s.Equal(again.Data, chat.Reply{ConversationID: first.Data.ConversationID})
}

func TestAnAdminsAgentHasWorkersRunNothing(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(modeltest.Echo))
	root := s.User("root", policy.AdminRole)
	const task = `{"title": "Build", "runtime": "command", "command": "make"`
	for call, want := range map[string]string{
		"brain_task_create " + task + "}":               "an admin's agent never does",
		"brain_task_create " + task + `, "hold": true}`: `{"status":"succeeded"`,
		`coord_task_dispatch {"id": "1"}`:               "you have no such tool",
	} {
		if got := s.say(root, "", "call "+call).Content; !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %s", call, want, got)
		}
	}
	s.expect(s.as(s.TokenOf("root", policy.AdminRole), "POST /api/brain/tasks", task+"}"), 200, "succeeded")
}

func TestALongConversationIsCutToWhatTheModelTakes(t *testing.T) {
	s := newSite(t, mosaictest.WithModel(func(req model.Request) modeltest.Answer {
		return modeltest.Answer{TooLong: len(req.Messages) > 5, Text: req.Messages[0].Content}
	}))
	id := s.say(s.ada(), "", "message a").ConversationID
	s.say(s.ada(), id, "message b")
	s.Equal(s.say(s.ada(), id, "message c").Content, "message a")
	s.Equal(s.say(s.ada(), id, "message d").Content, "message c")
	s.Equal(len(s.messages(id)), 8) // all are kept
}
