// Drives `mosaic mcp serve` with the official TypeScript client, which checks each
// result against the tool's output schema, and prints what it saw.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main(repo) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: "mosaic", args: ["mcp", "serve"], env: process.env }));
  const { tools } = await client.listTools();
  for (const tool of tools.filter((t) => ["git_issue_view", "git_issue_comment"].includes(t.name))) {
    console.log(tool.name, "readOnly", tool.annotations.readOnlyHint, "requires", tool.inputSchema.required.join());
  }
  const call = async (name, args) => {
    const result = await client.callTool({ name, arguments: { repo, ...args } });
    console.log(name, result.structuredContent.status, result.isError ?? false);
    return result.structuredContent.data;
  };
  await call("git_issue_comment", { number: 1, body: "from TypeScript", idempotencyKey: "ts-1" });
  await call("git_issue_comment", { number: 1, body: "from TypeScript", idempotencyKey: "ts-1" });
  await call("git_issue_view", { number: "one" });
  console.log((await call("git_issue_view", { number: 1, comments: true })).comments.length);
  await client.close();
}

main(process.argv[2]);
