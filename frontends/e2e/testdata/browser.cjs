// Drives Chromium for web_browser_test.go. Each line of input is a verb with its arguments, as a
// JSON list, and is answered by one line: a JSON text that is empty unless something went wrong.
const { chromium } = require("playwright-core");
const axe = require("axe-core");

(async () => {
  const browser = await chromium.launch({ executablePath: process.argv[2], args: ["--disable-gpu", "--disable-quic"] });
  const page = await (await browser.newContext({ baseURL: process.argv[3], viewport: { width: 1280, height: 800 } })).newPage();
  page.setDefaultTimeout(30000);
  let complaints = [];
  page.on("console", (message) => message.type() === "error" && complaints.push(`console: ${message.text()} (${message.location().url})`));
  page.on("pageerror", (error) => complaints.push(`script: ${error}`));
  page.on("request", (request) => request.url().startsWith(process.argv[3]) || complaints.push(`a request went to ${request.url()}`));

  const seen = (locator) => locator.filter({ visible: true }).first();
  const scope = async () => (await page.locator("dialog:modal").count()) ? page.locator("dialog:modal") : page;
  const control = async (name) => {
    const within = await scope();
    return seen(within.getByRole("button", { name, exact: true }).or(within.getByRole("link", { name, exact: true })).or(within.locator("summary", { hasText: name })));
  };
  const field = async (label) => seen((await scope()).getByLabel(label, { exact: true }));
  const must = (ok, problem) => { if (!ok) throw new Error(problem); };
  // act waits until a form has had its answer, and the page that it leads to has loaded.
  const act = async (action) => {
    await action();
    await page.waitForFunction(() => !document.querySelector("form[aria-busy]") && document.readyState === "complete");
  };

  const verbs = {
    open: async (path) => must((await page.goto(path)).ok(), `${path} is not OK`),
    click: (name) => act(async () => (await control(name)).click()),
    doubleClick: (name) => act(async () => (await control(name)).dblclick()),
    fill: async (label, text) => (await field(label)).fill(text),
    choose: async (label, option) => (await field(label)).selectOption({ label: option }),
    press: (key) => act(() => page.keyboard.press(key)),
    type: (text) => page.keyboard.type(text),
    async tabTo(name) {
      const target = await control(name);
      for (let i = 0; i < 60; i++) {
        if (await target.evaluate((element) => element === document.activeElement)) return;
        await page.keyboard.press("Tab");
      }
      must(false, "Tab never reaches it");
    },
    sees: (text) => seen(page.getByText(text)).waitFor(),
    misses: (text) => seen(page.getByText(text)).waitFor({ state: "hidden" }),
    has: (selector) => page.locator(selector).first().waitFor({ state: "attached" }),
    holds: async (label, text) => must(await (await field(label)).inputValue() === text, `it holds ${await (await field(label)).inputValue()}`),
    async look(scheme, width) {
      await page.emulateMedia({ colorScheme: scheme });
      await page.setViewportSize({ width: +width, height: 800 });
      must(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page scrolls sideways");
    },
    async axe() {
      if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      must(!serious.length, serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}: ${nodes[0].failureSummary}`).join("\n"));
    },
    plant: (html) => page.evaluate((html) => document.querySelector("main").insertAdjacentHTML("beforeend", html), html),
    shoot: (path) => page.screenshot({ path, fullPage: true, caret: "initial" }),
    forgive(pattern) { complaints = complaints.filter((complaint) => !complaint.includes(pattern)); },
    quiet: () => must(!complaints.length, complaints.splice(0).join("\n")),
  };

  for await (const line of require("node:readline").createInterface({ input: process.stdin })) {
    const [verb, ...args] = JSON.parse(line);
    let problem = "";
    try {
      await verbs[verb](...args);
    } catch (error) {
      problem = `${error.message}\n${complaints.join("\n")}\nat ${page.url()}`;
      if (error.name === "TimeoutError") problem += `, which says:\n${await page.innerText("body")}`;
    }
    console.log(JSON.stringify(problem));
  }
  await browser.close();
})();
