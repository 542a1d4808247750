// Uses a gateway through the real clients of BetterAuth, Socket.IO and MCP, and prints what each step gave.
const { io } = require("socket.io-client");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");
const { createAuthClient } = require("better-auth/client");

const [base, adminToken] = process.argv.slice(2);
const once = (socket, event) => new Promise((resolve) => socket.once(event, resolve));
const connect = (path, extraHeaders, options) => io(base + path, { extraHeaders, reconnection: false, forceNew: true, ...options });

async function accounts() {
  let cookie = "";
  const auth = createAuthClient({
    baseURL: base,
    fetchOptions: {
      onRequest: (request) => { request.headers.set("origin", base); if (cookie) request.headers.set("cookie", cookie); },
      onResponse: ({ response }) => { for (const line of response.headers.getSetCookie()) cookie = line.split(";")[0]; },
    },
  });
  const ada = { name: "Ada", email: "Ada@example.test", password: "PASSWORD-CANARY" };
  console.log("nobody:", (await auth.getSession()).data);
  console.log("sign-up:", (await auth.signUp.email(ada)).data.user.email);
  console.log("again:", (await auth.signUp.email(ada)).error.code);
  const { session, user } = (await auth.getSession()).data;
  console.log("session:", user.role, session.expiresAt instanceof Date);
  console.log("sign-out:", (await auth.signOut()).data.success, (await auth.getSession()).data);
  console.log("wrong:", (await auth.signIn.email({ ...ada, password: "not the password" })).error.status);
  const { token } = (await auth.signIn.email(ada)).data;
  return { cookie, token };
}

async function reply(socket, payload) {
  const seen = [];
  socket.onAny((event, data) => seen.push(event === "token" ? data.token : `<${event}>`));
  socket.emit("message", payload);
  const last = await Promise.race([once(socket, "end"), once(socket, "error")]);
  socket.offAny();
  return { text: seen.join(""), ...last };
}

async function chat(cookie) {
  for (const [name, socket] of Object.entries({
    anonymous: () => connect("/chat", {}),
    "another site": () => connect("/chat", { cookie, origin: "https://other.example.test" }, { transports: ["polling"] }),
    "another namespace": () => connect("/", { cookie }),
  })) {
    await once(socket(), "connect_error");
    console.log("refused:", name);
  }
  const content = Array.from({ length: 1000 }, (_, i) => "BODY-CANARY" + i).join(" ");
  for (const [provider, transports] of [["anthropic", ["websocket"]], ["local", ["polling"]], ["local", ["polling", "websocket"]]]) {
    const socket = connect("/chat", { cookie }, { transports });
    const { text, conversationId } = await reply(socket, { content, provider });
    const tool = await reply(socket, { content: "call identity_whoami {}", conversationId });
    console.log(provider, transports.join("+"), text === `<start>${content}<end>`, /^<start><tool><result>.*"user".*<end>$/.test(tool.text));
    socket.close();
  }
  const first = connect("/chat", { cookie });
  const { code, message } = await reply(first, { content: "hello", provider: "nobody" });
  console.log("error:", code, message.includes("nobody"));
  await reply(first, { content: "hello", provider: "local", modelId: "chosen" });
  console.log("model:", (await (await fetch(base + "/api/chat/conversations", { headers: { cookie } })).text()).includes('"chosen"'));
  first.emit("message", { content: "hang on a while" });
  const { conversationId } = await once(first, "token");
  first.close();
  const second = connect("/chat", { cookie });
  second.on("token", ({ token }) => token === "while" && second.emit("stop", { conversationId }));
  second.emit("resume", { conversationId });
  const end = await once(second, "end");
  console.log("resumed:", end.content, "/", end.ending);
  return second;
}

async function mcp(headers) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(base + "/mcp"), { requestInit: { headers } }));
  const names = (await client.listTools()).tools.map((tool) => tool.name);
  const made = await client.callTool({ name: "brain_task_create", arguments: { title: "From MCP" } });
  console.log("mcp:", names.includes("brain_task_create"), names.includes("policy_apply"), made.structuredContent.status);
  return client;
}

(async () => {
  const { cookie, token } = await accounts();
  const socket = await chat(cookie);
  await (await mcp({ cookie })).close();
  const client = await mcp({ authorization: "Bearer " + token });
  const gone = once(socket, "disconnect");
  await fetch(base + "/api/admin/users/ada@example.test/ban", { method: "POST", headers: { authorization: "Bearer " + adminToken } });
  await gone;
  console.log("banned:", await client.listTools().catch((error) => error.code));
  process.exit(0);
})();
