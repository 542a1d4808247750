// Pages and forms work without this script. It keeps pages current, streams a chat's reply,
// and posts forms in place, so that nothing typed is lost when a call or the network fails.
const $ = (selector, within = document) => within.querySelector(selector);
const scripted = { "X-Mosaic-Script": "1" };

// morph makes a node look like another, and keeps its focus, scroll, folds and typed text.
// A form is left alone unless it is the one that was posted.
function morph(node, next, posted) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== next.nodeValue) node.nodeValue = next.nodeValue;
    return;
  }
  if (node.tagName === "FORM" && node !== posted) return;
  for (const name of node.getAttributeNames()) if (name !== "open" && !next.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of next.attributes) if (name !== "open" && node.getAttribute(name) !== value) node.setAttribute(name, value);

  const keyOf = (child) => `${child.nodeName} ${child.getAttribute?.("id") ?? ""}`;
  const old = Map.groupBy(node.childNodes, keyOf);
  const children = [...next.childNodes].map((child) => {
    const kept = old.get(keyOf(child))?.shift();
    if (kept) morph(kept, child, posted);
    return kept ?? child;
  });
  for (const gone of [...old.values()].flat()) gone.remove();
  children.forEach((child, i) => node.childNodes[i] === child || node.insertBefore(child, node.childNodes[i] ?? null));
}

const parse = (html) => new DOMParser().parseFromString(html, "text/html");

function say(text) {
  $("#connection").textContent = text;
  $("#connection").hidden = !text;
}

// After a form has drawn its answer, the page differs from what its URL gives.
let answered = false;
let refreshes = 0;

async function refresh() {
  const mine = ++refreshes;
  const response = await fetch(location.href, { headers: scripted });
  if (response.status === 401) return say(await response.text());
  const next = $("#page", parse(await response.text()));
  if (!next || mine !== refreshes || response.status >= 500) return;
  if (answered) for (const id of ["#notices", "#result", "#chain"]) $(id, next)?.replaceWith($(id)?.cloneNode(true) ?? "");
  morph($("#page"), next);
  followReply();
}

// listen keeps an event stream open, whatever ends it, until the function that it returns is called.
function listen(url, handlers, lost = () => {}) {
  let source, timer, failures = 0;
  const connect = () => {
    source = new EventSource(url());
    const started = Date.now();
    for (const [name, handle] of Object.entries(handlers)) source.addEventListener(name, (event) => handle(event.data));
    source.addEventListener("error", () => {
      lost(source.readyState === EventSource.CLOSED);
      source.close();
      if (Date.now() - started > 5000) failures = 0;
      timer = setTimeout(connect, Math.min(500 * 2 ** failures++, 5000));
    });
  };
  connect();
  return () => { clearTimeout(timer); source.close(); };
}

// A hidden tab listens to nothing: a browser has only six connections to a server.
let stopLive, stale = false;
function followFleet() {
  stopLive?.();
  if (document.hidden) stale = true;
  if (document.hidden || !$("#page").dataset.since) return;
  const update = () => refresh().catch(() => { stale = true; });
  stopLive = listen(() => `/live?${new URLSearchParams($("#page").dataset)}`, {
    changed: update,
    ping() {
      say("");
      if (stale && $("#page").dataset.follow) update();
      stale = false;
    },
  }, (refused) => {
    stale = true;
    if (refused) update(); // which says so if the session has ended
    else setTimeout(() => stale && say("The connection to mosaicd is lost. Reconnecting…"), 1000);
  });
}

// followReply draws a chat's reply as it is written. One that broke off stays unfinished for good.
let followed, brokenOff;
function followReply() {
  const thread = $("#thread"), url = thread?.dataset.reply;
  if (url && url === brokenOff?.url) {
    delete thread.dataset.reply;
    $("#reply").append(Object.assign(document.createElement("p"), { className: "ending", textContent: `The reply ended early: ${brokenOff.why}` }));
  }
  if (!url || url === followed) return;
  followed = url;
  const stop = listen(() => url, {
    reply: (html) => keepingBottom(() => morph($("#reply"), $("#reply", parse(`<div id="reply">${html}</div>`)))),
    end(why) {
      stop();
      brokenOff = { url, why };
      keepingBottom(refresh);
    },
  });
}

async function keepingBottom(change) {
  const atBottom = innerHeight + scrollY > document.body.scrollHeight - 80;
  await change();
  if (atBottom) scrollTo(0, document.body.scrollHeight);
}

function complain(form, text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad local", role: "alert", textContent: text });
  const place = $(".problems", form) ?? $("#notices");
  $(".local", place)?.remove();
  place.append(notice);
  place.focus();
}

async function post(form) {
  const response = await fetch(form.getAttribute("action") ?? location.href, { method: "POST", headers: scripted, body: new URLSearchParams(new FormData(form)) });
  if (response.status === 204) {
    form.reset(); // or the browser would fill it in again
    const next = new URL(response.headers.get("Location"), location);
    if (next.pathname + next.search === location.pathname + location.search) location.reload();
    else location.assign(next);
    return true;
  }
  const text = await response.text(), next = $("#page", parse(text));
  if (!next || !response.ok) return complain(form, next ? $(".empty p", next).textContent : text.slice(0, 300));
  answered = true;
  morph($("#page"), next, form);
  if (brokenOff) await refresh(); // the answer to Stop may be from before the reply's end
  if (!$("[data-failed]", form)) form.closest("dialog")?.close();
  point(form);
}

// point leads to what was wrong with a form, or to its result.
function point(form) {
  const wrong = $("[aria-invalid]", form);
  wrong?.closest("details")?.setAttribute("open", "");
  (wrong ?? $(".problems:has(.notice)", form) ?? $("#notices:not(:empty)") ?? $("#result"))?.focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const leaving = await post(form).catch(() => complain(form, "mosaicd did not answer, so this may or may not have been done. Sending it again is safe: it takes effect once."));
  if (!leaving) form.ariaBusy = null;
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing || !event.target.matches(".composer textarea")) return;
  event.preventDefault();
  if (!$("#thread").dataset.reply) event.target.form.requestSubmit();
});

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  for (const button of document.querySelectorAll("[data-set-theme]")) button.ariaPressed = button.dataset.setTheme === theme;
}

document.addEventListener("click", ({ target }) => {
  const theme = target.dataset.setTheme, command = target.getAttribute("command");
  if (theme !== undefined) {
    document.cookie = `mosaic.theme=${theme}; path=/; max-age=31536000; samesite=lax`;
    setTheme(theme);
  }
  if (command && !("command" in target)) { // a browser from before that attribute
    document.getElementById(target.getAttribute("commandfor"))[command === "close" ? "close" : "showModal"]();
  }
});

document.addEventListener("visibilitychange", followFleet);
addEventListener("pageshow", (event) => event.persisted && location.reload());
setTheme(document.documentElement.dataset.theme);
setTimeout(() => $("#flash")?.remove(), 7000);
if ($("#turns")) scrollTo(0, document.body.scrollHeight);
followFleet();
followReply();
