// Package mcpclient talks to outside MCP servers. Each call has a session of its own, so
// that no user's state reaches another.
package mcpclient

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/setup"
)

const (
	maxTools = 1000
	maxReply = 16 << 20
)

// Client implements bridge.Client.
type Client struct {
	// HTTP must follow no redirect.
	HTTP *http.Client
}

// leash sends a token with each request, and no request anywhere but to the server's own
// origin: an SSE server names its endpoint itself.
type leash struct {
	next  http.RoundTripper
	home  *url.URL
	token redact.Secret
	// overlong is set by a reply past maxReply, since the SDK does not pass on why a read failed.
	overlong *atomic.Bool
}

func (l leash) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != l.home.Scheme || r.URL.Host != l.home.Host {
		return nil, errors.New("the server points to another origin")
	}
	if r = r.Clone(r.Context()); l.token != "" {
		r.Header.Set("Authorization", "Bearer "+l.token.Reveal())
	}
	res, err := l.next.RoundTrip(r)
	if err == nil {
		res.Body = watched{http.MaxBytesReader(nil, res.Body, maxReply), l.overlong}
	}
	return res, err
}

// watched is a reply's body that tells when it has passed its limit.
type watched struct {
	io.ReadCloser
	overlong *atomic.Bool
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if _, past := errors.AsType[*http.MaxBytesError](err); past {
		w.overlong.Store(true)
	}
	return n, err
}

func (c Client) connect(ctx context.Context, server bridge.Server, token redact.Secret, overlong *atomic.Bool) (*sdk.ClientSession, error) {
	client := *c.HTTP
	home, _ := url.Parse(server.URL) // it was checked when it was added
	client.Transport = leash{c.HTTP.Transport, home, token, overlong}
	var transport sdk.Transport = &sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &client, MaxRetries: -1, DisableStandaloneSSE: true}
	if server.Legacy {
		transport = &sdk.SSEClientTransport{Endpoint: server.URL, HTTPClient: &client}
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: "mosaicd", Version: setup.ThisBuild().Version}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return nil, unreachable(server, err)
	}
	return session, nil
}

func unreachable(server bridge.Server, err error) error {
	return envelope.Unavailable.New("mcp.unreachable", "the MCP server %s does not answer; check its URL, certificate and token", server.Name).Quoting(err.Error()).Retry()
}

// Tools implements bridge.Client.
func (c Client) Tools(ctx context.Context, server bridge.Server, token redact.Secret) (tools []bridge.Tool, _ error) {
	var overlong atomic.Bool
	session, err := c.connect(ctx, server, token, &overlong)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	for tool, err := range session.Tools(ctx, nil) {
		if err != nil && overlong.Load() {
			return nil, envelope.Unavailable.New("mcp.too_large", "the MCP server %s sent more than %d MiB of tools at once; have it list them in pages", server.Name, maxReply>>20)
		}
		if err != nil {
			return nil, unreachable(server, err)
		}
		if len(tools) == maxTools {
			return nil, envelope.Unavailable.New("mcp.too_many_tools", "the MCP server %s has more than %d tools; have it offer fewer", server.Name, maxTools)
		}
		tools = append(tools, bridge.Tool{Server: server.Name, Name: tool.Name, Description: tool.Description, Schema: portable(tool.InputSchema)})
	}
	return tools, nil
}

// portable returns a tool's schema as a plain object's. For any other, a model's provider
// refuses every request, whichever tool is wanted. The server still checks the arguments.
func portable(schema any) jsontext.Value {
	var members map[string]jsontext.Value
	if text, err := json.Marshal(schema, json.Deterministic(true)); err != nil || json.Unmarshal(text, &members) != nil || members == nil {
		members = map[string]jsontext.Value{}
	}
	for _, keyword := range []string{"oneOf", "anyOf", "allOf", "not", "enum"} {
		delete(members, keyword)
	}
	if members["type"] = jsontext.Value(`"object"`); members["properties"].Kind() != '{' {
		members["properties"] = jsontext.Value("{}")
	}
	text, _ := json.Marshal(members, json.Deterministic(true)) // it came as JSON
	return text
}

func textOf(content sdk.Content) string {
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ResourceLink:
		return c.URI
	case *sdk.EmbeddedResource:
		if c.Resource != nil && c.Resource.Blob == nil {
			return c.Resource.Text
		}
	}
	return "(something that is not text was left out)"
}

// Call implements bridge.Client.
func (c Client) Call(ctx context.Context, server bridge.Server, token redact.Secret, tool string, arguments jsontext.Value) (out bridge.Output, _ error) {
	var overlong atomic.Bool
	session, err := c.connect(ctx, server, token, &overlong)
	if err != nil {
		return out, err
	}
	defer session.Close()
	result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: stdjson.RawMessage(cmp.Or(string(arguments), "{}"))})
	if refused, ok := errors.AsType[*jsonrpc.Error](err); ok && (refused.Code == jsonrpc.CodeInvalidParams || refused.Code == jsonrpc.CodeMethodNotFound) {
		return out, envelope.Failed.New("mcp.refused", "%s refused the call; see `mosaic mcp tool list`", server.Name).Quoting(refused.Message)
	}
	if err != nil && overlong.Load() {
		return out, envelope.Uncertain.New("mcp.too_large", "the tool has run, but %s sent more than %d MiB; check what it did, and then ask it for less", server.Name, maxReply>>20)
	}
	if err != nil {
		return out, envelope.Uncertain.New("mcp.no_reply", "the call went to %s, but no result came", server.Name).Quoting(err.Error())
	}
	var parts []string
	for _, content := range result.Content {
		parts = append(parts, textOf(content))
	}
	if out.Text = strings.Join(parts, "\n"); result.StructuredContent != nil {
		out.Structured, _ = json.Marshal(result.StructuredContent, json.Deterministic(true)) // it came as JSON
	}
	if result.IsError {
		return out, envelope.Failed.New("mcp.tool_failed", "the tool reported an error, which is in the data").WithData()
	}
	return out, nil
}
