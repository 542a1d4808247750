package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mosaicstack/mosaic/policy"
)

// minimalServer is the least that serves a tool on the TypeScript SDK.
const minimalServer = `
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const server = new McpServer({ name: "minimal", version: "1" });
server.registerTool("ping", {}, async () => ({ content: [] }));
server.connect(new StdioServerTransport());`

// mcpStart times the server for a seat in the implementer lane.
func mcpStart(b *bench) {
	seat, err := b.startDaemon(noForge, "never-sent", policy.Packaged(), []string{"dev"}).SeatHost("dev")
	b.Must(err)
	local, brokered := b.newShell(), shell{bench: b, env: seat.Environ}
	node := shell{bench: b, env: []string{"NODE_PATH=" + filepath.Join(os.Getenv("MOSAIC_TOOLS"), "js/node_modules")}}
	var samples [3][]time.Duration
	for range 30 {
		samples[0] = append(samples[0], local.untilToolsListed("mosaic", "mcp", "serve"))
		samples[1] = append(samples[1], brokered.untilToolsListed("mosaic", "mcp", "serve"))
		samples[2] = append(samples[2], node.untilToolsListed("node", "-e", minimalServer))
	}
	for i, mode := range []string{"local", "broker"} {
		report("MCP from process start to tools/list, "+mode+" mode", ms(median(samples[i])), "a minimal TypeScript server", ms(median(samples[2])), atMost(0.1))
	}
}

func (s shell) untilToolsListed(program string, args ...string) time.Duration {
	start := time.Now()
	session := s.mcpSession(program, args...)
	session.exchange(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, "inputSchema")
	elapsed := time.Since(start)
	s.Must(session.end())
	return elapsed
}

const (
	initialize  = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func toolCall(id int, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

// mcpSession is a server on standard input and output.
type mcpSession struct {
	*bench
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

func (s shell) mcpSession(program string, args ...string) mcpSession {
	cmd := exec.CommandContext(s.ctx, program, args...)
	cmd.Dir, cmd.Env = s.home, s.env
	stdin, err := cmd.StdinPipe()
	s.Must(err)
	stdout, err := cmd.StdoutPipe()
	s.Must(err)
	s.Must(cmd.Start())
	session := mcpSession{s.bench, cmd, stdin, bufio.NewReader(stdout)}
	session.exchange(initialize, "serverInfo")
	session.send(initialized)
	return session
}

func (m mcpSession) send(message string) {
	_, err := io.WriteString(m.requests, message+"\n")
	m.Must(err)
}

func (m mcpSession) exchange(request, want string) {
	m.send(request)
	if reply, _ := m.replies.ReadString('\n'); !strings.Contains(reply, want) {
		m.Fatalf("%s answered %.500s", m.cmd.Path, reply)
	}
}

func (m mcpSession) end() error { return errors.Join(m.requests.Close(), m.cmd.Wait()) }
