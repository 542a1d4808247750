package cases

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/playbook"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/workspace"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func agentCases() []mosaictest.Case {
	return slices.Concat(asUser(chatCases()), asUser(memoryCases()), asUser(logCases()), asUser(skillShelfCases()), bridgeCases(), workspaceCases())
}

// asUser has a signed-in user make each call that is not for operators.
func asUser(all []mosaictest.Case) []mosaictest.Case {
	for i, c := range all {
		if c.Access != policy.Operators {
			all[i] = c.As(policy.UserRole)
		}
	}
	return all
}

// use makes a call as the user, for a case's preparation.
func use[In, Out any](h harness, c capability.Capability[In, Out], in In) Out {
	res, _ := c.Call(context.Background(), h.As(policy.UserRole), in) // a failure shows in the case's own call
	return res.Data
}

func chatCases() []mosaictest.Case {
	echo := mosaictest.WithModel(modeltest.Echo)
	hello := func(harness) chat.SendInput { return chat.SendInput{Content: "hello there"} }
	talk := func(h harness) chat.Ref { return chat.Ref{ID: use(h, chat.Send, hello(h)).ConversationID} }
	echoed := func(_ harness, out chat.Reply) bool { return out.Content == "hello there" && out.Ending == "" }
	return []mosaictest.Case{
		mosaictest.NewCase(model.ProviderList, nothing, func(_ harness, out capability.List[model.Offer]) bool {
			return len(out.Items) == 1 && len(out.Items[0].Models) == 1
		}, echo),
		mosaictest.NewCase(model.ModelList, nothing, func(_ harness, out capability.List[model.Model]) bool {
			return len(out.Items) == 1 && out.Items[0].ID == modeltest.ModelID
		}, echo),
		mosaictest.NewCase(model.ProviderTest, func(harness) model.TestInput { return model.TestInput{ID: "scripted"} },
			func(_ harness, out model.Tested) bool { return out.Models == 1 }, echo),
		mosaictest.NewCase(chat.Send, hello, echoed, echo),
		mosaictest.NewCase(chat.Follow, func(h harness) chat.FollowInput { return chat.FollowInput{Ref: talk(h)} }, echoed, echo),
		mosaictest.NewCase(chat.Stop, talk, func(_ harness, out chat.Ref) bool { return out.ID != "" }, echo),
		mosaictest.NewCase(chat.View, talk, func(_ harness, out chat.Conversation) bool { return out.Title == "hello there" && out.Output == 2 }, echo),
		mosaictest.NewCase(chat.List, func(h harness) capability.Page { talk(h); return capability.Page{} },
			func(_ harness, out capability.List[chat.Conversation]) bool { return len(out.Items) == 1 }, echo),
		mosaictest.NewCase(chat.Messages, func(h harness) chat.MessagesInput { return chat.MessagesInput{Ref: talk(h)} },
			func(_ harness, out capability.List[chat.Message]) bool {
				return len(out.Items) == 2 && out.Items[1].Role == model.Assistant
			}, echo),
		mosaictest.NewCase(chat.Delete, talk, func(h harness, out chat.Ref) bool {
			return out.ID != "" && len(use(h, chat.List, capability.Page{}).Items) == 0
		}, echo),
	}
}

func skillShelfCases() []mosaictest.Case {
	notes := func(harness) playbook.InstallInput {
		return playbook.InstallInput{Name: "notes", Description: "Writing notes", Content: "Be brief."}
	}
	installed := func(h harness) playbook.Ref { return playbook.Ref{ID: operate(h, playbook.Install, notes(h)).Name} }
	return []mosaictest.Case{
		mosaictest.NewCase(playbook.Install, notes, func(_ harness, out playbook.Skill) bool { return out.Enabled && out.Name == "notes" }),
		mosaictest.NewCase(playbook.View, installed, func(_ harness, out playbook.Skill) bool { return out.Content == "Be brief." }),
		mosaictest.NewCase(playbook.List, func(h harness) capability.Page { installed(h); return capability.Page{} },
			func(_ harness, out capability.List[playbook.Skill]) bool { return len(out.Items) == 1 }),
		mosaictest.NewCase(playbook.Update, func(h harness) playbook.UpdateInput {
			return playbook.UpdateInput{Ref: installed(h), Enabled: new(false)}
		},
			func(h harness, out playbook.Skill) bool {
				ref := playbook.Ref{ID: out.ID}
				return operate(h, playbook.View, ref).Content == "Be brief." && use(h, playbook.View, ref).Content == ""
			}),
		mosaictest.NewCase(playbook.Remove, installed, func(h harness, out playbook.Skill) bool {
			return out.Name == "notes" && len(use(h, playbook.List, capability.Page{}).Items) == 0
		}),
	}
}

// parrot is an MCP server with one tool, which gives its arguments back.
type parrot struct{}

func (parrot) Tools(_ context.Context, server bridge.Server, _ redact.Secret) ([]bridge.Tool, error) {
	return []bridge.Tool{{Server: server.Name, Name: "say", Schema: []byte(`{"type":"object"}`)}}, nil
}

func (parrot) Call(_ context.Context, _ bridge.Server, _ redact.Secret, _ string, arguments jsontext.Value) (bridge.Output, error) {
	return bridge.Output{Text: string(arguments)}, nil
}

func granted(id string) mosaictest.Option {
	return mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.Orchestrator}, Capabilities: []string{id}})
}

func bridgeCases() []mosaictest.Case {
	fake := mosaictest.WithPorts(capability.Supply(parrot{}))
	docs := func(h harness) bridge.AddInput {
		return bridge.AddInput{ServerInput: bridge.ServerInput{Server: "docs"}, URL: "https://tools.example.test/mcp", Token: h.Token}
	}
	added := func(h harness) capability.Page { operate(h, bridge.ServerAdd, docs(h)); return capability.Page{} }
	return []mosaictest.Case{
		mosaictest.NewCase(bridge.ServerAdd, docs, func(_ harness, out bridge.Server) bool { return out.Name == "docs" && !out.Legacy }, fake),
		mosaictest.NewCase(bridge.ServerList, added, func(_ harness, out capability.List[bridge.Server]) bool { return len(out.Items) == 1 }, fake),
		mosaictest.NewCase(bridge.ServerRemove, func(h harness) bridge.ServerInput { added(h); return docs(h).ServerInput }, func(h harness, out bridge.Server) bool {
			return out.Name == "docs" && len(operate(h, bridge.ToolList, capability.Page{}).Items) == 0
		}, fake),
		mosaictest.NewCase(bridge.ToolList, added, func(_ harness, out capability.List[bridge.Tool]) bool {
			return len(out.Items) == 1 && out.Items[0].Alias == "say"
		}, fake, granted(bridge.ToolList.ID)),
		mosaictest.NewCase(bridge.ToolCall, func(h harness) bridge.CallInput {
			added(h)
			return bridge.CallInput{Server: "docs", Tool: "say", Arguments: []byte(`{"a":1}`)}
		}, func(_ harness, out bridge.Output) bool { return out.Text == `{"a":1}` }, fake, granted(bridge.ToolCall.ID)),
	}
}

// recital is a sandbox and a browser that do nothing but say what they were asked.
type recital struct{}

func (recital) Run(_ context.Context, _ string, command []string, stdin string) (workspace.Output, error) {
	return workspace.Output{Output: command[len(command)-1] + "|" + stdin}, nil
}

func (recital) Get(_ context.Context, address *url.URL) (egress.Page, error) {
	return egress.Page{Status: http.StatusOK, Text: address.Path}, nil
}

func workspaceCases() []mosaictest.Case {
	fake, place := mosaictest.WithPorts(capability.Supply(recital{})), workspace.Place{Seat: policy.Orchestrator}
	path := func(harness) workspace.PathInput { return workspace.PathInput{Place: place, Path: "a b"} }
	status := func(harness) workspace.RunInput { return workspace.RunInput{Place: place, Command: "status"} }
	ends := func(text string) func(harness, workspace.Output) bool {
		return func(_ harness, out workspace.Output) bool { return strings.HasSuffix(out.Output, text) }
	}
	return []mosaictest.Case{
		mosaictest.NewCase(workspace.FileRead, path, ends("a b|"), fake, granted(workspace.FileRead.ID)),
		mosaictest.NewCase(workspace.FileList, path, ends("a b|"), fake, granted(workspace.FileList.ID)),
		mosaictest.NewCase(workspace.FileWrite, func(h harness) workspace.WriteInput { return workspace.WriteInput{PathInput: path(h), Content: "text"} },
			ends("a b|text"), fake, granted(workspace.FileWrite.ID)),
		mosaictest.NewCase(workspace.ShellRun, status, ends("|status"), fake, granted(workspace.ShellRun.ID)),
		mosaictest.NewCase(workspace.GitRun, status, ends("|git status"), fake, granted(workspace.GitRun.ID)),
		mosaictest.NewCase(egress.Fetch, func(harness) egress.FetchInput { return egress.FetchInput{URL: "https://docs.example.test/guide"} },
			func(_ harness, out egress.Page) bool { return out.Text == "/guide" }, fake, granted(egress.Fetch.ID)),
	}
}
