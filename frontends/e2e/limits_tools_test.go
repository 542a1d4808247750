//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/matryer/is"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/bridge"
	"github.com/mosaicstack/mosaic/capability/chat"
	"github.com/mosaicstack/mosaic/capability/egress"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/model"
	"github.com/mosaicstack/mosaic/capability/model/modeltest"
	"github.com/mosaicstack/mosaic/capability/workspace"
)

func (r *rig) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	return server.URL
}

// addTools adds an MCP server with n tools, which each answer with text. The server and its first tool have the name that it returns.
func (r *rig) addTools(n int, text string) (name string, _ envelope.Raw) {
	r.made++
	name = fmt.Sprint("s", r.made)
	server := sdk.NewServer(&sdk.Implementation{Name: name}, &sdk.ServerOptions{PageSize: 300})
	for i := range n {
		tool := &sdk.Tool{Name: strings.TrimSuffix(fmt.Sprint(name, "_", i), "_0"), InputSchema: struct {
			Type string `json:"type"`
		}{"object"}}
		server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}, nil
		})
	}
	url := r.serve(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	return name, r.brokered().operator.call("mcp", "server", "add", name, "--url", url)
}

func toolProbes() map[string]probe {
	return map[string]probe{
		"Tools of an MCP server": {try: func(r *rig, n int) string {
			_, res := r.addTools(n, "")
			if res.Status == envelope.Succeeded {
				is.New(r.t).Equal(len(dataOf[capability.List[bridge.Tool]](r.t, r.daemon.operator.call("mcp", "tool", "list", "--all")).Items), n)
			}
			return objection(res)
		}},
		"A reply from an MCP server": {slack: 1 << 10, try: func(r *rig, n int) string { // its framing counts too
			name, _ := r.addTools(1, letters(n))
			res := r.daemon.operator.call("mcp", "tool", "call", name, name)
			if res.Status == envelope.Succeeded {
				is.New(r.t).Equal(len(dataOf[bridge.Output](r.t, res).Text), n)
			}
			return objection(res)
		}},
		"Tools offered to a model": {try: func(r *rig, n int) string {
			r.useModel(func(req model.Request) modeltest.Answer { return modeltest.Answer{Text: letters(len(req.Tools))} })
			offered := func(res envelope.Raw) int { return len(dataOf[chat.Reply](r.t, res).Content) }
			r.addTools(n-offered(r.say("before")), "")
			res := r.say("after")
			is.New(r.t).Equal(offered(res), n-len(res.Diagnostics))
			if len(res.Diagnostics) > 0 {
				return fmt.Sprint(res.Diagnostics)
			}
			return ""
		}},
		"A tool's result that a model sees": {try: probeToolResult},
		"A workspace command's output, or a file read there": {try: func(r *rig, n int) string {
			run := func(stdin string, args ...string) workspace.Output {
				return dataOf[workspace.Output](r.t, r.brokered().operator.piping(stdin).call(append(args, "--seat", "dev")...))
			}
			run(wide(n), "workspace", "file", "write", "a", "--input", "-")
			read := run("", "workspace", "file", "read", "a")
			is.New(r.t).True(read == run("cat a", "workspace", "shell", "run", "--input", "-"))
			return r.cutOf(wide(n), read.Output, read.Truncated)
		}},
		"A fetched web page": {try: func(r *rig, n int) string {
			const grants = `{"schemaVersion": 1, "grants": [{"lanes": ["implementer"], "capabilities": ["egress.fetch"]},
				{"lanes": ["implementer"], "capabilities": ["egress.connect"], "scope": {"host": ["127.0.0.1"]}, "permits": ["private-address"]}]}`
			expect(r.t, r.brokered().operator.piping(grants).call("policy", "apply", "--input", "-"), envelope.Succeeded)
			text := letters(n/2) + wide(n-n/2) // only its end shows that it is UTF-8
			page := dataOf[egress.Page](r.t, r.daemon.dev.call("egress", "fetch", r.serve(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/plain")
				fmt.Fprint(w, text)
			}))))
			return r.cutOf(text, page.Text, page.Truncated)
		}},
	}
}

func probeToolResult(r *rig, n int) string {
	r.useModel(modeltest.Echo)
	seen := func(text string) string {
		name, _ := r.addTools(1, text)
		return dataOf[chat.Reply](r.t, r.say("call "+name+" {}")).Content
	}
	envelopeBytes := len(seen("a")) - 1
	if result := seen(letters(n - envelopeBytes)); strings.HasSuffix(result, "}") {
		is.New(r.t).Equal(len(result), n)
		return ""
	}
	var ends string
	for odd := range 2 { // one of these is cut within a character
		_, end, whole := strings.Cut(seen(wide(2*n+odd)), "é…")
		is.New(r.t).True(whole)
		ends += end
	}
	return ends
}
