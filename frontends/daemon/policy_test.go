package daemon_test

import (
	"net/http/httptest"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/capability/policies"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func TestNoPolicyReplacesOneThatItsAuthorHasNotSeen(t *testing.T) {
	s := newSite(t)
	operator, admin := s.As(mosaictest.Operator), s.User("root", policy.AdminRole)
	apply := func(as capability.Invoker, lane string, replaces *int) string {
		doc := policy.Document{SchemaVersion: 1, Grants: []policy.Rule{{Lanes: []string{lane}, Capabilities: []string{"git.issue.list"}}}}
		_, err := policies.Apply.Call(t.Context(), as, policies.ApplyInput{Replacing: policies.Replacing{Replaces: replaces}, Document: doc})
		return envelope.CodeOf(err)
	}
	s.Equal(apply(operator, "a", nil), "") // over its own, as revision 2
	s.Equal(apply(admin, "b", nil), "policy.conflict")
	s.Equal(apply(admin, "a", nil), "") // it is in force already
	s.Equal(apply(admin, "b", new(2)), "")
	s.Equal(apply(operator, "c", new(2)), "policy.conflict")
	s.Equal(apply(admin, "c", new(2)), "policy.conflict")
	_, err := policies.Rollback.Call(t.Context(), operator, policies.RollbackInput{})
	s.Equal(envelope.CodeOf(err), "policy.conflict")

	codes, _ := capability.Each([]string{"d", "e", "f", "g"}, func(lane string) (string, error) { return apply(operator, lane, new(3)), nil })
	slices.Sort(codes)
	s.Equal(codes, []string{"", "policy.conflict", "policy.conflict", "policy.conflict"})
}

func TestARestrictionWithAMistypedNameIsRefused(t *testing.T) {
	s := newSite(t)
	operator, closing := s.As(mosaictest.Operator), []string{"git.issue.close"}
	s.As(policy.Implementer) // which makes a seat of that name
	ada, err := identity.Whoami.Call(t.Context(), s.ada(), capability.None{})
	s.NoErr(err)
	for name, tool := range map[string]string{"docs": "pages.search", "files": "wipe"} {
		server := httptest.NewServer(sdk.NewStreamableHTTPHandler(toolServer(name, tool), nil))
		t.Cleanup(server.Close)
		_, err = bridge.ServerAdd.Call(t.Context(), operator, bridge.AddInput{ServerInput: bridge.ServerInput{Server: name}, URL: server.URL})
		s.NoErr(err)
	}
	denyTool := func(tool string, servers ...string) policy.Document {
		scope := map[string][]string{"tool": {tool}}
		if servers != nil {
			scope["server"] = servers
		}
		return policy.Document{Denies: []policy.Rule{{Lanes: []string{"*"}, Capabilities: []string{"mcp.tool.call"}, Scope: scope}}}
	}
	deny := func(lane string, seats []string, instance string) policy.Document {
		return policy.Document{Denies: []policy.Rule{{Lanes: []string{lane}, Seats: seats, Capabilities: closing, Scope: map[string][]string{"instance": {instance}}}}}
	}
	grant := func(lane string, approval bool) policy.Document {
		return policy.Document{Grants: []policy.Rule{{Lanes: []string{lane}, Capabilities: closing, Approval: approval}}}
	}
	for _, c := range []struct {
		doc  policy.Document
		want []string
	}{
		{grant("orchestator", true), []string{"policy.invalid"}},
		{deny("implementor", nil, "home"), []string{"policy.invalid"}},
		{deny("*", []string{"implementr"}, "home"), []string{"policy.invalid"}},
		{deny("*", nil, "hom"), []string{"policy.invalid"}},
		{deny("reviewer", []string{"implementer"}, "home"), []string{"policy.other_lane"}},
		{deny("night-shift", nil, "home"), []string{"policy.unknown_name"}},
		{deny("implementer", []string{"implementer"}, "HOME"), nil},
		{deny("*", nil, "h*"), nil},
		{deny("user", []string{ada.Data.Name[1:]}, "home"), []string{"policy.invalid"}},
		{deny("user", []string{ada.Data.Name}, "home"), nil},
		{denyTool("*", "dcos"), []string{"policy.invalid"}},
		{denyTool("*", "Docs"), []string{"policy.invalid"}},
		{denyTool("wipe"), nil},
		{denyTool("pages.*", "docs"), nil},
		{denyTool("wpie"), []string{"policy.invalid"}},
		{denyTool("Wipe", "fil*"), []string{"policy.invalid"}},
		{denyTool("Pages.*"), []string{"policy.invalid"}},
		{denyTool("pages_search", "docs"), []string{"policy.invalid"}},
		{denyTool("wipe", "docs"), []string{"policy.unknown_name"}},
		{denyTool("wipes*", "files"), []string{"policy.unknown_name"}},
		{denyTool("wipes", "files", "archive"), []string{"policy.unknown_name", "policy.unknown_name"}}, // the server to come may have it
		{denyTool("wipes", "files"), []string{"policy.unknown_name"}},                                   // it is in force
		{grant("orchestator", false), nil},
	} {
		c.doc.SchemaVersion = 1
		previewed, _ := policies.Preview.Call(t.Context(), operator, policies.PreviewInput{Document: c.doc})
		applied, err := policies.Apply.Call(t.Context(), operator, policies.ApplyInput{Document: c.doc})
		s.Equal(err != nil, slices.Contains(c.want, "policy.invalid"))
		for _, diagnostics := range [][]envelope.Diagnostic{previewed.Diagnostics, applied.Diagnostics} {
			s.True(slices.EqualFunc(diagnostics, c.want, func(d envelope.Diagnostic, code string) bool { return d.Code == code }))
		}
	}
}
