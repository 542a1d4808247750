package mcp_test

import (
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/identity"
	"github.com/mosaicstack/mosaic/frontends/mcp"
	"github.com/mosaicstack/mosaic/frontends/mosaic"
	"github.com/mosaicstack/mosaic/frontends/mosaictest"
	"github.com/mosaicstack/mosaic/policy"
)

func connect(t *testing.T, client *mosaic.Client, only ...string) *sdk.ClientSession {
	is := is.New(t)
	server, err := mcp.NewServer(mcp.Config{Catalog: client.Catalog(), Invoker: client, Only: only})
	is.NoErr(err)
	near, far := sdk.NewInMemoryTransports()
	_, err = server.Connect(t.Context(), far, nil)
	is.NoErr(err)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	is.NoErr(err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func toolNames(t *testing.T, session *sdk.ClientSession) (names []string) {
	list, err := session.ListTools(t.Context(), nil)
	is.New(t).NoErr(err)
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestTheListFollowsThePolicy(t *testing.T) {
	is, h := is.New(t), mosaictest.New(t, mosaictest.Brokered())
	session := connect(t, h.As(policy.Reader))
	names := toolNames(t, session)
	is.True(slices.Contains(names, "git_issue_list"))
	for _, absent := range []string{"git_issue_comment", "policy_apply", "init"} {
		is.True(!slices.Contains(names, absent))
	}
	in := identity.LaneInput{SeatInput: identity.SeatInput{Seat: policy.Reader}, Lane: policy.Implementer}
	_, err := identity.SeatUpdate.Call(t.Context(), h.As(mosaictest.Operator), in)
	is.NoErr(err)
	is.True(slices.Contains(toolNames(t, session), "git_issue_comment"))
}

func TestOnlyNarrowsWhatCanBeCalled(t *testing.T) {
	is, client := is.New(t), mosaictest.New(t).As(policy.Reader)
	session := connect(t, client, "registry", "git.issue.view")
	is.Equal(toolNames(t, session), []string{"git_issue_view", "registry_show", "registry_validate"})
	_, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "git_issue_list"})
	is.True(err != nil && strings.Contains(err.Error(), "unknown tool"))
	_, err = mcp.NewServer(mcp.Config{Catalog: client.Catalog(), Only: []string{"gti"}})
	is.True(envelope.StatusOf(err) == envelope.Invalid && strings.Contains(err.Error(), `"git"`))
}

type sink struct{ strings.Builder }

func (*sink) Close() error { return nil }

func TestRequestsAreAnsweredAfterTheInputEnds(t *testing.T) {
	is, client := is.New(t), mosaictest.New(t).As(policy.Reader)
	server, err := mcp.NewServer(mcp.Config{Catalog: client.Catalog(), Invoker: client})
	is.NoErr(err)
	var out sink
	_ = server.Run(t.Context(), mcp.Draining(&sdk.IOTransport{Writer: &out, Reader: io.NopCloser(strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
		{"jsonrpc":"2.0","method":"notifications/initialized"}
		{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"git_issue_list","arguments":{"repo":"acme/widgets"}}}
`))}))
	is.True(strings.Contains(out.String(), `"status":"succeeded"`))
}
