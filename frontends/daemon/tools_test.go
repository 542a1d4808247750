package daemon_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/daemon"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

// toolServer has tools that answer with its own name.
func toolServer(name string, tools ...string) func(*http.Request) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: name}, nil)
	for _, tool := range tools {
		sdk.AddTool(server, &sdk.Tool{Name: tool}, func(context.Context, *sdk.CallToolRequest, struct{}) (*sdk.CallToolResult, any, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "from " + name}}}, nil, nil
		})
	}
	return func(*http.Request) *sdk.Server { return server }
}

func TestBridgedTools(t *testing.T) {
	streamable := sdk.NewStreamableHTTPHandler(toolServer("docs", "search", "git_issue_list", "wipe"), nil)
	docs := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-token" {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		streamable.ServeHTTP(w, r)
	}))
	old, dying := httptest.NewServer(sdk.NewSSEHandler(toolServer("old", "search", "a.b"), nil)), httptest.NewServer(sdk.NewStreamableHTTPHandler(toolServer("dead", "x"), nil))
	t.Cleanup(docs.Close)
	t.Cleanup(old.Close)
	add := func(s site, name, url string, token redact.Secret) string {
		_, err := bridge.ServerAdd.Call(t.Context(), s.As(mosaictest.Operator), bridge.AddInput{ServerInput: bridge.ServerInput{Server: name}, URL: url, Token: token})
		return envelope.CodeOf(err)
	}
	s := newSite(t, mosaictest.WithModel(modeltest.Echo),
		mosaictest.WithDaemon(func(c *daemon.Config) { c.TLS = docs.Client().Transport.(*http.Transport).TLSClientConfig }),
		mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.UserRole}, Capabilities: []string{bridge.ToolCall.ID}, Scope: map[string][]string{"tool": {"search"}}}))
	s.Equal(add(newSite(t), "docs", docs.URL, "the-token"), "mcp.unreachable") // its certificate is unknown there
	s.Equal(add(s, "old", old.URL, "the-token"), "mcp.needs_https")
	s.Equal(add(s, "docs", docs.URL, "the-token")+add(s, "old", old.URL, "")+add(s, "dead", dying.URL, ""), "")
	dying.Close()
	for server, want := range map[string]string{"docs": "policy.invalid", "*": ""} { // the dead one may have such a tool
		deny := policy.Rule{Lanes: []string{"*"}, Capabilities: []string{bridge.ToolCall.ID}, Scope: map[string][]string{"server": {server}, "tool": {"wpie"}}}
		_, err := policies.Preview.Call(t.Context(), s.As(mosaictest.Operator), policies.PreviewInput{Document: policy.Document{SchemaVersion: 1, Denies: []policy.Rule{deny}}})
		s.Equal(envelope.CodeOf(err), want)
	}

	listed, err := bridge.ToolList.Call(t.Context(), s.As(mosaictest.Operator), capability.Everything)
	s.True(err == nil && listed.Has("mcp.unavailable"))
	var aliases []string
	for _, tool := range listed.Data.Items {
		aliases = append(aliases, tool.Alias)
	}
	s.Equal(aliases, []string{"docs_git_issue_list", "search", "wipe", "a_b", "old_search"})
	for tool, want := range map[string]string{"search": "from docs", "old_search": "from old", "wipe": "you have no such tool"} {
		s.True(strings.Contains(s.say(s.ada(), "", "call "+tool+" {}").Content, want))
	}
}

func TestFetchKeepsToTheEgressRules(t *testing.T) {
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			http.Redirect(w, r, "/", http.StatusFound)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		fmt.Fprint(w, "<script>hidden()</script><h1>Caf\xe9</h1><p>A &amp; <b>B</b></p>")
	}))
	t.Cleanup(web.Close)
	s := newSite(t, mosaictest.WithGrants(
		policy.Rule{Lanes: []string{policy.UserRole, policy.Reader, policy.Reviewer}, Capabilities: []string{egress.Fetch.ID}},
		policy.Rule{Lanes: []string{policy.Reviewer}, Capabilities: []string{egress.Connect.ID}, Scope: map[string][]string{"host": {"127.0.0.1"}}},
		policy.Rule{Lanes: []string{policy.UserRole}, Capabilities: []string{egress.Connect.ID}, Scope: map[string][]string{"host": {"127.0.0.1"}}, Permits: []policy.Permit{policy.PrivateAddress}}))
	fetch := func(as capability.Invoker, path string) envelope.Result[egress.Page] {
		res, _ := egress.Fetch.Call(t.Context(), as, egress.FetchInput{URL: web.URL + path})
		return res
	}
	s.Equal(fetch(s.ada(), "/").Data.Text, "Café\nA & B")
	s.Equal(fetch(s.ada(), "/moved").Data.Location, web.URL+"/")
	for _, as := range []capability.Invoker{s.As(policy.Reader), s.As(policy.Reviewer), s.User("root", policy.AdminRole)} {
		s.Equal(fetch(as, "/").Status, envelope.Denied)
	}
}

func TestAGrantOffersTheAgentAWorkspaceAndTheWeb(t *testing.T) {
	ids := []string{"workspace.file.read", "workspace.file.write", "workspace.git.run", "workspace.shell.run", egress.Fetch.ID}
	s := newSite(t, mosaictest.WithGrants(policy.Rule{Lanes: []string{policy.UserRole}, Capabilities: ids}),
		mosaictest.WithModel(func(req model.Request) (answer modeltest.Answer) {
			for _, tool := range req.Tools {
				answer.Text += tool.Name + " "
			}
			return answer
		}))
	offered := strings.Fields(s.say(s.ada(), "", "hello").Content)
	for _, id := range ids {
		s.True(slices.Contains(offered, capability.ToolName(id)))
	}
}
