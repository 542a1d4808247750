// Package bridge brings the tools of outside MCP servers under policy and into the trail.
package bridge

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/capability/secret"
)

// Server is an outside MCP server. Its token, if it has one, is the secret mcp-<name>.
type Server struct {
	Name string `json:"name" view:"column"`
	URL  string `json:"url" view:"flex"`
	// Legacy says that it speaks the older SSE transport.
	Legacy    bool      `json:"sse" view:"column"`
	CreatedAt time.Time `json:"createdAt"`
}

func (s Server) endpoint() capability.Endpoint {
	return capability.Endpoint{Name: "mcp-" + s.Name, URL: s.URL}
}

// Tool is one of a server's tools.
type Tool struct {
	Server string `json:"server" view:"column"`
	Name   string `json:"name" view:"column"`
	// Alias is its name for the agent: Name, unless that is taken or no model accepts it.
	Alias       string         `json:"alias"`
	Description string         `json:"description" view:"flex"`
	Schema      jsontext.Value `json:"inputSchema"`
}

// Output is what a tool gave.
type Output struct {
	Text       string         `json:"text" view:"block"`
	Structured jsontext.Value `json:"structured,omitzero"`
}

// Client talks to servers. A call that may have arrived fails as Uncertain, and a tool's own
// error is Failed with its output.
type Client interface {
	Tools(ctx context.Context, server Server, token redact.Secret) ([]Tool, error)
	Call(ctx context.Context, server Server, token redact.Secret, tool string, arguments jsontext.Value) (Output, error)
}

// Register stores the servers.
type Register interface {
	// Servers returns them all, oldest first.
	Servers(ctx context.Context) ([]Server, error)
	// AddServer reports whether the name was free.
	AddServer(ctx context.Context, server Server) (bool, error)
	RemoveServer(ctx context.Context, name string) error
}

// Desk is what the handlers need. Use one for the daemon's life.
type Desk struct {
	Register Register
	Vault    secret.Vault
	Catalog  capability.Catalog

	manifests sync.Map // a *manifest for each Server
}

// client returns the call's Client, which is a port of its own so that a test can replace it.
func client(ctx context.Context) Client {
	c, _ := capability.Open[Client](ctx, capability.Current(ctx)) // whoever supplies a Desk supplies one
	return c
}

// token returns a server's token, which goes nowhere but over verified TLS.
func token(ctx context.Context, server Server) (redact.Secret, error) {
	value, err := capability.Current(ctx).Credential(ctx, server.endpoint())
	if envelope.CodeOf(err) == "credential.missing" {
		return "", nil
	}
	return value, cmp.Or(err, needsTLS(server, value))
}

func needsTLS(server Server, token redact.Secret) error {
	if token != "" && !strings.HasPrefix(server.URL, "https://") {
		return envelope.Invalid.New("mcp.needs_https", "a token is sent only to an https URL; put the server %s behind TLS", server.Name).At("url")
	}
	return nil
}

// manifest is a server's last answer, good or bad. It stands for a minute, so that a dead
// server holds few calls up.
type manifest struct {
	mu    sync.Mutex
	tools []Tool
	err   error
	until time.Time
}

func (d *Desk) manifest(ctx context.Context, server Server) ([]Tool, error) {
	stored, _ := d.manifests.LoadOrStore(server, new(manifest))
	m := stored.(*manifest)
	m.mu.Lock()
	defer m.mu.Unlock()
	if time.Now().After(m.until) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		var value redact.Secret
		if value, m.err = token(ctx, server); m.err == nil {
			m.tools, m.err = client(ctx).Tools(ctx, server, value)
		}
		m.until = time.Now().Add(time.Minute)
	}
	return m.tools, m.err
}

// Tools returns the tools of every server that answers, and notes those that do not.
func (d *Desk) Tools(ctx context.Context) []Tool {
	call := capability.Current(ctx)
	servers, err := d.Register.Servers(ctx)
	if err != nil {
		call.Note("mcp.unavailable", "the MCP servers cannot be listed now")
	}
	lists, _ := capability.Each(servers, func(server Server) ([]Tool, error) {
		tools, err := d.manifest(ctx, server)
		if err != nil {
			call.Note("mcp.unavailable", "the tools of %s are missing: %s", server.Name, envelope.Classify(err, envelope.Unavailable).Message)
			return nil, nil
		}
		return tools, nil
	})
	return aliased(slices.Concat(lists...), d.Catalog)
}

// aliased gives each tool a name of its own. Capabilities and older servers keep theirs.
func aliased(tools []Tool, catalog capability.Catalog) []Tool {
	if len(tools) == 0 {
		return nil
	}
	taken := map[string]bool{"": true}
	for _, id := range catalog.IDs() {
		taken[capability.ToolName(id)] = true
	}
	for i, tool := range tools {
		unique := envelope.Digest(tool.Server + " " + tool.Name)[len("sha256:"):][:12] + "_" + tool.Name
		for _, name := range []string{tool.Name, tool.Server + "_" + tool.Name, unique} {
			if tools[i].Alias = spelled(name); !taken[tools[i].Alias] {
				break
			}
		}
		taken[tools[i].Alias] = true
	}
	return tools
}

// spelled returns a name as every model provider allows.
func spelled(name string) string {
	name = strings.Map(func(c rune) rune {
		if c == '-' || c < unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return '_'
	}, name)
	return name[:min(len(name), 64)]
}
