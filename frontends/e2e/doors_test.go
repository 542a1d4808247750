//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/catalog"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/registry"
)

// The Invokers in this file reach a running daemon as outside programs do. They carry
// scalars and one private text, and any goroutine may use them.

// noReply is what they return when no envelope came.
func noReply(req envelope.Request, err error) envelope.Raw {
	return envelope.Refuse(req, envelope.Uncertain.New("broker.no_reply", "%w", err))
}

func envelopeIn(req envelope.Request, text []byte) (res envelope.Raw) {
	if err := json.Unmarshal(text, &res); err != nil {
		return noReply(req, err)
	}
	return res
}

// flatFields returns a call's fields as REST and MCP take them.
func flatFields(req envelope.Request, input envelope.Input) map[string]any {
	fields := map[string]any{}
	maps.Copy(fields, req.Target)
	maps.Copy(fields, req.Arguments)
	for name, value := range input {
		fields[name] = value
	}
	return fields
}

// bearer signs each request in.
type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// overREST uses a write's own route where it has one, and /v1/invoke for the rest.
func overREST(url, token string) capability.InvokerFunc {
	return func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		body, _ := json.Marshal(envelope.Invocation{Request: req, Input: input})
		path, routed := strings.CutPrefix(catalog.All().Lookup(req.CapabilityID).Route, "POST ")
		if routed {
			body, _ = json.Marshal(flatFields(req, input))
		} else {
			path = "/v1/invoke"
		}
		r, _ := http.NewRequestWithContext(ctx, http.MethodPost, url+path, bytes.NewReader(body))
		r.Header.Set("Idempotency-Key", req.IdempotencyKey)
		reply, err := (&http.Client{Transport: bearer(token)}).Do(r)
		if err != nil {
			return noReply(req, err)
		}
		defer reply.Body.Close()
		var text bytes.Buffer
		_, _ = text.ReadFrom(reply.Body) // half a reply is no envelope
		return envelopeIn(req, text.Bytes())
	}
}

// overMCP opens a session for each call.
func overMCP(url, token string) capability.InvokerFunc {
	return func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		transport := &sdk.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1}
		session, err := sdk.NewClient(&sdk.Implementation{Name: "e2e"}, nil).Connect(ctx, transport, nil)
		if err != nil {
			return noReply(req, err)
		}
		defer session.Close()
		arguments := flatFields(req, input)
		if req.IdempotencyKey != "" {
			arguments["idempotencyKey"] = req.IdempotencyKey
		}
		result, err := session.CallTool(ctx, &sdk.CallToolParams{Name: capability.ToolName(req.CapabilityID), Arguments: arguments})
		if err != nil {
			return noReply(req, err)
		}
		text, _ := json.Marshal(result.StructuredContent)
		return envelopeIn(req, text)
	}
}

// overCLI runs the mosaic binary in a home.
func overCLI(host registry.Host) capability.InvokerFunc {
	return func(ctx context.Context, req envelope.Request, input envelope.Input) envelope.Raw {
		d, fields := catalog.All().Lookup(req.CapabilityID), flatFields(req, nil)
		cmd := exec.CommandContext(ctx, "mosaic", append(strings.Fields(d.Path), "--format", "json")...)
		for _, f := range d.Fields() {
			switch value := fields[f.Name]; {
			case input[f.Name] != nil:
				text, _ := jsontext.AppendUnquote(nil, input[f.Name])
				cmd.Args, cmd.Stdin = append(cmd.Args, "--"+f.Flag+"=-"), bytes.NewReader(text)
			case value != nil && f.Positional:
				cmd.Args = append(cmd.Args, fmt.Sprint(value))
			case value != nil:
				cmd.Args = append(cmd.Args, fmt.Sprint("--", f.Flag, "=", value))
			}
		}
		if req.IdempotencyKey != "" {
			cmd.Args = append(cmd.Args, "--idempotency-key", req.IdempotencyKey)
		}
		cmd.Env, cmd.Dir = host.Environ, host.Home
		text, _ := cmd.Output() // the envelope has the verdict
		return envelopeIn(req, text)
	}
}
