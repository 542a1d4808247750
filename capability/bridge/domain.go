package bridge

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/registry"
)

// Domain is this package's part of the catalog.
var Domain = capability.Domain{
	Groups:       map[string]string{"mcp": "Serve tools, and use those of other MCP servers", "mcp server": "Manage outside MCP servers", "mcp tool": "Use their tools"},
	Capabilities: []capability.Entry{ServerAdd, ServerList, ServerRemove, ToolList, ToolCall},
}

// ServerInput names a server.
type ServerInput struct {
	Server string `json:"server" role:"target,positional" validate:"required,max=40" help:"The server's name"`
}

// AddInput describes a server.
type AddInput struct {
	ServerInput
	URL   string        `json:"url" role:"argument" validate:"required" help:"Its endpoint, such as https://tools.example.test/mcp"`
	Token redact.Secret `json:"token" role:"input" validate:"max=8192" help:"A bearer token, if it needs one"`
}

// Canonicalize checks all three.
func (in *AddInput) Canonicalize() error {
	_, err := registry.ParseURL(in.URL) // which would drop a last slash that the server may need
	switch {
	case !registry.ValidInstanceName(in.Server):
		return capability.Field{Name: "server"}.Invalid("must be " + registry.InstanceNameRule)
	case err != nil:
		return capability.Field{Name: "url"}.Invalid(err.Error())
	case !in.Token.IsToken():
		return capability.Field{Name: "token"}.Invalid(redact.TokenRule)
	}
	return needsTLS(Server{Name: in.Server, URL: in.URL}, in.Token)
}

// ServerAdd adds a server that answers.
var ServerAdd = capability.Define(capability.Spec{
	ID: "mcp.server.add", Summary: "Add an MCP server, over streamable HTTP or SSE",
	Description: "It must answer now. Its tools then need a grant of mcp.tool.call, which can be scoped by server and tool.",
	Examples:    []string{"mosaic mcp server add docs --url https://tools.example.test/mcp --input token.txt"},
	Effect:      capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, NotATool: true,
}, func(ctx context.Context, d *Desk, in AddInput) (Server, error) {
	server := Server{Name: in.Server, URL: in.URL, CreatedAt: time.Now().UTC().Truncate(time.Millisecond)}
	if _, err := client(ctx).Tools(ctx, server, in.Token); err != nil {
		server.Legacy = true
		if _, legacyErr := client(ctx).Tools(ctx, server, in.Token); legacyErr != nil {
			return Server{}, err
		}
	}
	added, err := d.Register.AddServer(ctx, server)
	if err == nil && !added {
		err = envelope.Failed.New("mcp.exists", "there is a server named %s; remove it first", in.Server).At("server")
	}
	if err == nil && in.Token != "" {
		_, err = d.Vault.Put(ctx, server.endpoint().Name, "", server.URL, in.Token)
	}
	return server, err
})

// ServerList lists the servers.
var ServerList = capability.Define(capability.Spec{
	ID: "mcp.server.list", Summary: "List the MCP servers", Examples: []string{"mosaic mcp server list"}, Effect: capability.Read, Access: policy.Operators,
}, func(ctx context.Context, d *Desk, in capability.Page) (capability.List[Server], error) {
	servers, err := d.Register.Servers(ctx)
	return capability.Paged(servers, in), err
})

func (d *Desk) find(ctx context.Context, name string) (Server, error) {
	servers, err := d.Register.Servers(ctx)
	if i := slices.IndexFunc(servers, func(s Server) bool { return s.Name == name }); i >= 0 {
		return servers[i], nil
	}
	return Server{}, cmp.Or[error](err, envelope.Failed.New("mcp.not_found", "there is no MCP server named %.40q; see `mosaic mcp tool list`", name).At("server"))
}

// ServerRemove removes a server.
var ServerRemove = capability.Define(capability.Spec{
	ID: "mcp.server.remove", Summary: "Remove an MCP server and its token", Examples: []string{"mosaic mcp server remove docs"},
	Effect: capability.PrivilegedMutation, Idempotency: capability.ProviderNative, Access: policy.Operators, Destructive: true,
}, func(ctx context.Context, d *Desk, in ServerInput) (Server, error) {
	server, err := d.find(ctx, in.Server)
	if err == nil {
		_, _, err = d.Vault.Remove(ctx, server.endpoint().Name, "")
	}
	if err == nil {
		d.manifests.Delete(server)
		err = d.Register.RemoveServer(ctx, server.Name)
	}
	return server, err
})

// ToolList lists the bridged tools.
var ToolList = capability.Define(capability.Spec{
	ID: "mcp.tool.list", Summary: "List the tools of the MCP servers", Examples: []string{"mosaic mcp tool list"},
	Effect: capability.Read, Credential: capability.ServiceCredential,
}, func(ctx context.Context, d *Desk, in capability.Page) (capability.List[Tool], error) {
	return capability.Paged(d.Tools(ctx), in), nil
})

// CallInput is a call of a server's tool.
type CallInput struct {
	Server    string         `json:"server" role:"target,positional" validate:"required,max=40" help:"The server's name"`
	Tool      string         `json:"tool" role:"target,positional" validate:"required,max=128" help:"The tool's name on that server"`
	Arguments jsontext.Value `json:"arguments" role:"input" help:"Its arguments, as a JSON object"`
}

// ToolCall calls a bridged tool. Nothing is known of what that does, so it counts as a write.
var ToolCall = capability.Define(capability.Spec{
	ID: "mcp.tool.call", Summary: "Call a tool of an MCP server", Examples: []string{"mosaic mcp tool call docs search --input query.json"},
	Effect: capability.BoundedMutation, Credential: capability.ServiceCredential, Access: policy.Named, Confidential: true, Timeout: 5 * time.Minute,
}, func(ctx context.Context, d *Desk, in CallInput) (Output, error) {
	server, err := d.find(ctx, in.Server)
	if err != nil {
		return Output{}, err
	}
	value, err := token(ctx, server)
	if err != nil {
		return Output{}, err
	}
	return client(ctx).Call(ctx, server, value, in.Tool, in.Arguments)
})
