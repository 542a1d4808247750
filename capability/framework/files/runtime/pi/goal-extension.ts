// Pi's /goal. Every decision is made by `mosaic harness goal`: this file forwards events
// to it and carries out its replies. `mosaic install` replaces this file.
import { spawnSync } from "node:child_process";

const ENTRY = "mosaic-goal-state";
const text = (description) => ({ type: "string", description });

export default function (pi) {
	let memory = {};
	let running = false;
	let timer;

	const tell = (ctx, message, level) => (ctx.hasUI ? ctx.ui.notify(message, level) : console.error(message));

	// The call is synchronous, so that no two events start from the same memory.
	function send(ctx, event) {
		const input = JSON.stringify({ ...event, memory, idle: ctx.isIdle() && !ctx.hasPendingMessages() });
		const run = spawnSync("mosaic", ["harness", "goal"], { input, encoding: "utf8", timeout: 30_000 });
		if (run.status !== 0) {
			const refusal = `The goal has stopped, because mosaic failed: ${run.stderr?.trim() || run.error}`;
			running = false;
			tell(ctx, refusal, "error");
			return { refusal };
		}
		const reply = JSON.parse(run.stdout);
		({ memory, running } = reply);
		if (reply.store) pi.appendEntry(ENTRY, reply.store);
		if (reply.notice) tell(ctx, reply.notice, "info");
		if (reply.warning) tell(ctx, reply.warning, "warning");
		ctx.ui.setStatus("mosaic-goal", reply.status || undefined);
		if (reply.abort) ctx.abort();
		if (reply.defer) whenIdle(ctx);
		if (reply.continue) {
			const message = { customType: "mosaic-goal-continue", content: reply.continue, display: true };
			pi.sendMessage(message, { triggerTurn: true, deliverAs: "followUp" });
		}
		return reply;
	}

	const forward = (ctx, event) => (running ? send(ctx, event) : {});

	function whenIdle(ctx) {
		clearTimeout(timer);
		timer = setTimeout(() => (ctx.isIdle() && !ctx.hasPendingMessages() ? forward(ctx, { type: "idle" }) : whenIdle(ctx)), 50);
	}

	function restore(_event, ctx) {
		const states = (entries) => entries.filter((e) => e.type === "custom" && e.customType === ENTRY).map((e) => e.data);
		clearTimeout(timer);
		memory = { tainted: true }; // stands if mosaic cannot check the entries
		send(ctx, { type: "restore", entries: states(ctx.sessionManager.getEntries()), current: states(ctx.sessionManager.getBranch()).at(-1) });
	}

	pi.registerCommand("goal", {
		description: "Work until a goal is achieved: set, status, pause, resume, cancel or help",
		handler: async (args, ctx) => {
			const reply = send(ctx, { type: "command", text: args });
			if (reply.continue && !ctx.hasUI) await ctx.waitForIdle(); // with -p, Pi would exit first
		},
	});

	pi.registerTool({
		name: "mosaic_goal_report",
		label: "Goal report",
		description: "Report on the active goal, and end the run. It must be the only tool call of its turn. Never include a credential.",
		parameters: {
			type: "object",
			required: ["status", "summary"],
			properties: {
				status: { type: "string", enum: ["continue", "achieved", "blocked"] },
				summary: text("What you did, or what blocks you"),
				evidence: { type: "array", items: text("What you checked, and what it showed"), description: "Required for achieved" },
				nextStep: text("What you will do next"),
			},
		},
		async execute(_id, report, _signal, _update, ctx) {
			const reply = send(ctx, { type: "report", report });
			if (reply.refusal) throw new Error(reply.refusal);
			return { content: [{ type: "text", text: reply.result }], details: memory.pending, terminate: true };
		},
	});

	pi.on("context", (event, ctx) => {
		const { contract } = forward(ctx, { type: "context" });
		if (!contract) return;
		const message = { role: "custom", customType: "mosaic-goal-context", content: contract, display: false, timestamp: Date.now() };
		return { messages: [...event.messages, message] };
	});
	pi.on("turn_end", ({ message, toolResults }, ctx) => {
		forward(ctx, { type: "turn_end", calls: toolResults.length, failed: message.stopReason === "error" });
	});
	pi.on("agent_settled", ({ aborted }, ctx) => void forward(ctx, { type: "settled", aborted }));
	pi.on("session_compact", (_event, ctx) => void send(ctx, { type: "compact" }));
	pi.on("session_start", restore);
	pi.on("session_tree", restore);
	pi.on("session_shutdown", (_event, ctx) => {
		clearTimeout(timer);
		running = false;
		ctx.ui.setStatus("mosaic-goal", undefined);
	});
}
