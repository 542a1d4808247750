package main

import (
	"bufio"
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
	seat, err := b.startDaemon("http://127.0.0.1:1", "never-sent", policy.Packaged(), []string{"dev"}).SeatHost("dev")
	b.Must(err)
	local := b.newShell().env
	node := []string{"NODE_PATH=" + filepath.Join(os.Getenv("MOSAIC_TOOLS"), "js/node_modules")}
	var samples [3][]time.Duration
	for range 30 {
		samples[0] = append(samples[0], b.untilToolsListed(local, "mosaic", "mcp", "serve"))
		samples[1] = append(samples[1], b.untilToolsListed(seat.Environ, "mosaic", "mcp", "serve"))
		samples[2] = append(samples[2], b.untilToolsListed(node, "node", "-e", minimalServer))
	}
	for i, mode := range []string{"local", "broker"} {
		report("MCP from process start to tools/list, "+mode+" mode", ms(median(samples[i])), "a minimal TypeScript server", ms(median(samples[2])), atMost(0.1))
	}
}

func (b *bench) untilToolsListed(env []string, program string, args ...string) time.Duration {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Env = env
	stdin, err := cmd.StdinPipe()
	b.Must(err)
	stdout, err := cmd.StdoutPipe()
	b.Must(err)
	replies, start := bufio.NewReader(stdout), time.Now()
	b.Must(cmd.Start())
	exchange := func(request, want string) {
		_, err := io.WriteString(stdin, request+"\n")
		b.Must(err)
		if reply, _ := replies.ReadString('\n'); !strings.Contains(reply, want) {
			b.Fatalf("%s answered %.200s", program, reply)
		}
	}
	exchange(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}`, "serverInfo")
	exchange(`{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n"+`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`, "inputSchema")
	elapsed := time.Since(start)
	b.Must(stdin.Close())
	b.Must(cmd.Wait())
	return elapsed
}
