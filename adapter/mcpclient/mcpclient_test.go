package mcpclient_test

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/adapter/mcpclient"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/envelope"
)

func TestPagesSchemasAndEachKindOfResult(t *testing.T) {
	is, tools := is.New(t), sdk.NewServer(&sdk.Implementation{Name: "s"}, &sdk.ServerOptions{PageSize: 1})
	for name, result := range map[string]*sdk.CallToolResult{
		"broken": nil, "empty": {}, "failing": {IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: "no such page"}}},
		"mixed": {Content: []sdk.Content{
			&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "file:///a", Text: "the file"}}, &sdk.ResourceLink{Name: "b", URI: "file:///b"}, &sdk.ImageContent{Data: []byte("x")},
		}},
	} {
		schema := stdjson.RawMessage(`{"type": "object", "oneOf": [{"required": ["a"]}], "properties": {"a": {"anyOf": [{"type": "string"}]}}}`)
		tools.AddTool(&sdk.Tool{Name: name, InputSchema: schema}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			if result == nil {
				return nil, errors.New("out of disk")
			}
			return result, nil
		})
	}
	web := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return tools }, nil))
	defer web.Close()
	client, server := mcpclient.Client{HTTP: web.Client()}, bridge.Server{Name: "s", URL: web.URL}

	listed, err := client.Tools(t.Context(), server, "")
	is.True(err == nil && len(listed) == 4)
	is.Equal(string(listed[0].Schema), `{"properties":{"a":{"anyOf":[{"type":"string"}]}},"type":"object"}`)
	for tool, want := range map[string][2]string{
		"empty": {}, "failing": {"mcp.tool_failed", "no such page"}, "unknown": {"mcp.refused"}, "mixed": {"", "the file\nfile:///b\n(something that is not text was left out)"},
	} {
		out, err := client.Call(t.Context(), server, "", tool, nil)
		is.Equal([2]string{envelope.CodeOf(err), out.Text}, want)
	}
	_, err = client.Call(t.Context(), server, "", "broken", nil)
	is.True(envelope.StatusOf(err) == envelope.Uncertain && strings.Contains(envelope.Classify(err, "").Quote, "out of disk"))
}
