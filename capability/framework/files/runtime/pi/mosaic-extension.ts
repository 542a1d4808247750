// Gives Pi mosaic's tools, and puts its commands and mail through `mosaic harness hook`,
// as Claude Code's are. `mosaic install` replaces this file.
import { spawn } from "node:child_process";

// hook resolves to what the hook says, or to its complaint as `failure`.
function hook(ctx, event, fields) {
	return new Promise((resolve) => {
		const child = spawn("mosaic", ["harness", "hook"], { timeout: 30_000 });
		let out = "";
		let err = "";
		child.stdout.setEncoding("utf8").on("data", (chunk) => (out += chunk));
		child.stderr.setEncoding("utf8").on("data", (chunk) => (err += chunk));
		child.on("error", (error) => resolve({ failure: `mosaic cannot run: ${error.message}` }));
		child.on("close", (code) => resolve(code === 0 ? (JSON.parse(out || "{}").hookSpecificOutput ?? {}) : { failure: err || "mosaic failed" }));
		child.stdin.on("error", () => {}); // the exit code tells
		child.stdin.end(JSON.stringify({ hook_event_name: event, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields }));
	});
}

export default function (pi) {
	// A task has the key $schema, which some providers refuse in a tool's declaration.
	const toolExposure = { task_validate: "codemode" };
	pi.registerMcpServer("mosaic", { command: "mosaic", args: ["mcp", "serve"], exposure: "direct", toolExposure, timeout: 3600 });

	// In a seat, mosaicd relays each model API and adds its key.
	for (const [name, value] of Object.entries(process.env)) {
		const api = value === "added-by-mosaicd" && name.match(/^(.+)_API_KEY$/)?.[1];
		const baseUrl = api && process.env[`${api}_BASE_URL`];
		if (baseUrl) pi.registerProvider(api.toLowerCase().replaceAll("_", "-"), { baseUrl });
	}

	pi.on("tool_call", async ({ toolName, input }, ctx) => {
		if (toolName !== "bash") return;
		const said = await hook(ctx, "PreToolUse", { tool_name: "Bash", tool_input: input });
		const reason = said.failure ?? said.permissionDecisionReason;
		if (reason) return { block: true, reason };
	});

	async function mail(ctx, event) {
		const content = (await hook(ctx, event)).additionalContext;
		return content && { customType: "mosaic-mail", content, display: true };
	}
	pi.on("before_agent_start", async (_event, ctx) => ({ message: await mail(ctx, "UserPromptSubmit") }));
	pi.on("turn_end", async ({ message }, ctx) => {
		if (message.stopReason === "aborted" || message.stopReason === "error") return;
		const fresh = await mail(ctx, "PostToolUse");
		if (fresh) pi.sendMessage(fresh, { deliverAs: "steer" });
	});
}
