package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mosaicstack/mosaic/adapter/store/storetest"
	"github.com/mosaicstack/mosaic/capability"
	"github.com/mosaicstack/mosaic/capability/account"
	"github.com/mosaicstack/mosaic/capability/brain"
	"github.com/mosaicstack/mosaic/capability/envelope"
	"github.com/mosaicstack/mosaic/capability/redact"
	"github.com/mosaicstack/mosaic/frontends/internal/launch"
	"github.com/mosaicstack/mosaic/policy"
	"github.com/mosaicstack/mosaic/transport/socket"
)

const (
	gatewayClients = 32
	// noForge is the instance of a daemon that never calls one.
	noForge = "http://127.0.0.1:1"
)

// gatewaySuite times the TCP port beside the broker's socket. Each client reads one project from the store.
func gatewaySuite(b *bench) {
	g := b.startGateway()
	project := g.newProject()
	proxy := b.mcpProxy()
	rates := throughputs(gatewayClients, g.onSocket(project), g.byREST(project), g.byMCP(project), proxy.caller)
	report("a signed-in REST read at 32 clients", rates[1], "the broker's socket", rates[0], atLeast(0.8))
	report("MCP over HTTP, audited", rates[2], "the broker's socket", rates[0], atLeast(0.8))
	report("the same", rates[2], "mcp-proxy, with no trail", rates[3], atLeast(1))
	report("peak memory at that load", peakMemory(b, g.Process.Pid), "mcp-proxy and its server", proxy.memory(), atMost(1.0/3))
	b.Must(g.Stop())
	streamingChats(b)
	growth(b, "SQLite")

	server, err := storetest.Start(b.ctx)
	b.Must(err)
	b.Cleanup(server.Stop)
	b.newShell().run("mosaicd", "migrate", "--run", "--database", server.URL)
	one := b.startGateway("--database", server.URL)
	two := gateway{b, b.launch(noForge, "--database", server.URL, "--key-file", one.State.KeyFile()), one.token}
	project = one.newProject()
	rates = append(rates[:1], throughputs(gatewayClients, one.onSocket(project), func(client int) func() {
		return []gateway{one, two}[client%2].onSocket(project)(client)
	})...)
	report("audited reads on PostgreSQL, one replica", rates[1], "on SQLite", rates[0], target{})
	report("two replicas, on the same two cores", rates[2], "one", rates[1], target{})
	growth(b, "PostgreSQL", server)
}

// gateway is a mosaicd with a signed-in user.
type gateway struct {
	*bench
	*launch.Daemon
	token string
}

func (b *bench) launch(forgeURL string, flags ...string) *launch.Daemon {
	d, err := launch.New(b.TempDir(), forgeURL)
	b.Must(err)
	b.Must(d.Start(b.ctx, append(flags, "--listen", "127.0.0.1:0")...))
	b.Cleanup(func() { _ = d.Stop() })
	return d
}

func (b *bench) startGateway(flags ...string) gateway {
	return b.gatewayTo(noForge, policy.UserRole, flags...)
}

func (b *bench) gatewayTo(forgeURL, role string, flags ...string) gateway {
	const password redact.Secret = "a password for the benchmark"
	g, address := gateway{bench: b, Daemon: b.launch(forgeURL, flags...)}, account.Address{Email: "ada@example.test"}
	operate(g, account.UserCreate, account.CreateInput{Profile: account.Profile{Address: address, Name: "Ada", Password: password}, Role: role})
	g.token = operate(g, account.SignIn, account.SignInInput{Address: address, Password: password}).Token
	return g
}

func operate[In, Out any](g gateway, c capability.Capability[In, Out], in In) Out {
	client := launch.Client(g.ctx, g.Operator)
	defer client.Close()
	res, err := c.Call(g.ctx, client, in)
	g.Must(err)
	return res.Data
}

// visitor makes requests on one warm connection.
type visitor struct {
	*bench
	url       string
	header    http.Header
	transport *http.Transport
}

func (b *bench) visitor(url, token string) visitor {
	v := visitor{b, url, http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}, &http.Transport{DisableCompression: true}}
	b.Cleanup(v.transport.CloseIdleConnections)
	return v
}

func (b *bench) onUnix(path string) visitor {
	v := b.visitor("http://local", "")
	v.header.Del("Authorization")
	v.transport.DialContext = socket.Dialer(path)
	return v
}

// ask makes a request whose reply must hold want.
func (v visitor) ask(method, route, body, want string) (http.Header, []byte) {
	req, err := http.NewRequestWithContext(v.ctx, method, v.url+route, strings.NewReader(body))
	v.Must(err)
	req.Header = v.header
	res, err := v.transport.RoundTrip(req)
	v.Must(err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	if v.Must(err); res.StatusCode/100 != 2 || !bytes.Contains(text, []byte(want)) {
		v.Fatalf("%s: %s: %.500s", route, res.Status, text)
	}
	return res.Header, text
}

func (g gateway) newProject() string {
	_, text := g.visitor(g.URL(), g.token).ask(http.MethodPost, "/api/brain/projects", `{"title": "Apollo"}`, "Apollo")
	var res envelope.Result[brain.Project]
	g.Must(json.Unmarshal(text, &res))
	return res.Data.ID
}

func (g gateway) onSocket(project string) func(int) func() {
	return func(int) func() {
		return g.requester(g.State.OperatorSocket(), http.MethodPost, "/v1/invoke", `{"request":{"schemaVersion":1,"capabilityId":"brain.project.view","target":{"id":"`+project+`"}}}`)
	}
}

func (g gateway) byREST(project string) func(int) func() {
	return func(int) func() {
		v := g.visitor(g.URL(), g.token)
		return func() { v.ask(http.MethodGet, "/api/brain/projects/"+project, "", "Apollo") }
	}
}

func (g gateway) byMCP(project string) func(int) func() {
	return func(int) func() {
		return g.visitor(g.URL(), g.token).tool("brain_project_view", `{"id":"`+project+`"}`, "Apollo")
	}
}

// tool opens an MCP session, and returns a call in it.
func (v visitor) tool(name, arguments, want string) func() {
	v.header.Set("Accept", "application/json, text/event-stream")
	header, _ := v.ask(http.MethodPost, "/mcp", initialize, "serverInfo")
	v.header.Set("Mcp-Session-Id", header.Get("Mcp-Session-Id"))
	v.header.Set("Mcp-Protocol-Version", "2025-11-25")
	v.ask(http.MethodPost, "/mcp", initialized, "")
	id := 0
	return func() {
		id++
		v.ask(http.MethodPost, "/mcp", toolCall(id, name, arguments), want)
	}
}

// proxied is mcp-proxy before the smallest server that the TypeScript SDK allows.
type proxied struct {
	*bench
	url string
	pid int
}

const echoServer = `
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const server = new McpServer({ name: "echo", version: "1" });
server.registerTool("view", {}, async () => ({ content: [{ type: "text", text: "Apollo" }] }));
server.connect(new StdioServerTransport());`

func (b *bench) mcpProxy() proxied {
	modules, script := filepath.Join(os.Getenv("MOSAIC_TOOLS"), "js/node_modules"), filepath.Join(b.TempDir(), "server.cjs")
	b.Must(os.WriteFile(script, []byte(echoServer), 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	b.Must(err)
	b.Must(free.Close())
	_, port, _ := net.SplitHostPort(free.Addr().String())
	cmd := exec.CommandContext(b.ctx, filepath.Join(modules, ".bin/mcp-proxy"), "--host", "127.0.0.1", "--port", port, "--server", "stream", "--", "node", script)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "NODE_PATH=" + modules}
	b.Must(cmd.Start())
	b.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	for range 300 {
		if conn, err := net.Dial("tcp", free.Addr().String()); err == nil {
			_ = conn.Close()
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return proxied{b, "http://" + free.Addr().String(), cmd.Process.Pid}
}

func (p proxied) caller(int) func() { return p.visitor(p.url, "none").tool("view", "{}", "Apollo") }

func (p proxied) memory() figure {
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", p.pid))
	p.Must(err)
	total := peakMemory(p.bench, p.pid)
	for _, child := range strings.Fields(string(children)) {
		pid, _ := strconv.Atoi(child)
		total.value += peakMemory(p.bench, pid).value
	}
	return total
}
