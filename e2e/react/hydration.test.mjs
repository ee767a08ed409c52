import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { renderToString } from "react-dom/server";
import { assertFields, closing } from "../support/fixtures.mjs";
import { chromiumSession } from "../support/in-page.mjs";
import { startSample } from "../support/processes.mjs";
import { startScripted, tool } from "../support/scripted.mjs";
import { until } from "../support/wait.mjs";
import { startWorker } from "../worker/support.mjs";
import { app } from "./app.mjs";

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("page.mjs", import.meta.url))],
  bundle: true,
  format: "esm",
  external: ["/dist/index.js"],
  write: false,
});
const html = `<!doctype html><link rel="icon" href="data:,"><div id="root">${renderToString(app({}))}</div>
  <script type="module" src="/page.js"></script>`;
const session = chromiumSession({ files: { "/": html, "/page.js": outputFiles[0].text } });

const record = (name, { url }) => ({ id: `mcp-${name.toLowerCase()}`, name, url, retries: 0 });

/** The server's HTML, hydrated before the workspace is given. Any complaint of React's fails the test. */
async function hydrated(t, servers = []) {
  const page = await session.browser.newPage();
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => {
    const isComplaint = ["error", "warning"].includes(message.type());
    if (isComplaint && !message.text().startsWith("Failed to load resource")) complaints.push(message.text());
  });
  t.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.goto(session.site.origin);
  await page.evaluate(async (servers) => {
    globalThis.served = document.querySelector("mcp-editor");
    render({});
    globalThis.workspace = await openDesk(servers);
  }, servers);
  await page.waitForFunction(() => globalThis.hooks);
  return {
    page,
    provide: () => page.evaluate(() => render({ workspace })),
    shows: (id, text) => page.locator(`#${id}`, { hasText: text }).waitFor({ state: "attached" }),
  };
}

test("the wrappers keep the server's nodes, pass properties and fire each event once", async (t) => {
  const { page, provide, shows } = await hydrated(t, [record("Broker", closing(t, await startScripted()))]);
  await provide();
  await page.getByRole("button", { name: /^Broker/ }).click();
  await page.locator("mcp-editor").getByRole("button", { name: "Test connection" }).waitFor();
  await page.getByRole("option", { name: "echo" }).click();
  await shows("chosen", /^2 events: mcp-broker; search,mcp-broker-echo$/);
  assert.equal(await page.evaluate(() => served.isConnected), true);

  const add = page.getByRole("button", { name: "Add server" });
  await page.evaluate(() => render({ workspace, readonly: true }));
  await add.waitFor({ state: "detached" });
  await provide();
  await add.waitFor();

  assert.ok(await page.evaluate(() => workspace.listeners.size));
  await page.evaluate(() => unmount());
  assert.equal(await page.evaluate(() => workspace.listeners.size), 0);
});

test("a part of the page hydrates when the tools are already known", async (t) => {
  const { page, provide, shows } = await hydrated(t, [record("Broker", closing(t, await startScripted()))]);
  await provide();
  await shows("names", "echo");
  await page.evaluate(
    (html) => {
      const late = Object.assign(document.createElement("div"), { id: "late", innerHTML: html });
      globalThis.served = late.querySelector("#names");
      hydrate(document.body.appendChild(late), { workspace });
    },
    renderToString(app({})),
  );
  await shows("late #names", "echo");
  assert.equal(await page.evaluate(() => served.isConnected), true);
});

test("useMcpTools gives Studio's shape", async (t) => {
  const { page, provide, shows } = await hydrated(t, [record("Sample", closing(t, await startSample()))]);
  await provide();
  await shows("names", "position_size");
  await page.waitForFunction(() => hooks.mcpTools.length > 0);
  const { isLoading, error, mcpTools } = await page.evaluate(() => JSON.parse(JSON.stringify(hooks)));
  assert.deepEqual({ isLoading, error }, { isLoading: false, error: null });
  const found = mcpTools.find(({ name }) => name === "position_size");
  assertFields(found, {
    id: "mcp-sample-position_size",
    serverId: "mcp-sample",
    serverName: "Sample",
    description: /\w/,
    type: "mcp",
    bgColor: "#6366F1",
  });
  assert.equal(found.inputSchema.properties.entry.type, "number");
  assert.equal(await page.locator("#names svg.icon").count(), mcpTools.length);
  const counts = await page.evaluate(() => ["mcp-sample", "other"].map((id) => hooks.getToolsByServer(id).length));
  assert.deepEqual(counts, [mcpTools.length, 0]);
});

test("useMcpTools lists once under StrictMode, and again when asked, told or edited", async (t) => {
  const server = closing(t, await startScripted());
  const { page, provide, shows } = await hydrated(t, [record("Broker", server)]);
  await provide();
  await shows("names", /^echo$/);
  assert.deepEqual([server.count("initialize"), server.count("tools/list")], [1, 1]);

  server.tools = [tool("asked")];
  const held = new Promise((resolve) => {
    server.script["tools/list"] = resolve;
  });
  await page.evaluate(() => void hooks.refreshTools());
  await shows("tools", "loading");
  const listing = await held;
  delete server.script["tools/list"];
  listing.next();
  await shows("tools", "loaded");
  await shows("names", /^asked$/);

  server.tools = [tool("told")];
  await page.evaluate(() => announce({ workspaceId: "desk" }));
  await shows("names", /^told$/);

  await page.evaluate(() => workspace.updateServer("mcp-broker", { enabled: false }));
  await shows("names", /^$/);
});

test("useMcpTools obeys Studio's event over a remote workspace too", async (t) => {
  const { page, provide, shows } = await hydrated(t);
  const [worker, server] = [closing(t, await startWorker()), closing(t, await startScripted())];
  await page.evaluate(
    async ([options, server]) => {
      const { openRemoteWorkspace } = await import("/dist/remote.js");
      globalThis.workspace = await openRemoteWorkspace(options);
      await workspace.addServer(server);
    },
    [{ url: worker.origin, id: "desk", token: await worker.token("desk") }, record("Broker", server)],
  );
  await provide();
  await shows("names", /^echo$/);

  const forced = await page.evaluate(() => {
    const discover = workspace.discoverTools.bind(workspace);
    let count = 0;
    workspace.discoverTools = (options) => {
      count++;
      return discover(options);
    };
    announce({ workspaceId: "other" });
    return count;
  });
  assert.equal(forced, 0);
  for (const [name, detail] of Object.entries({ named: { workspaceId: "desk" }, all: undefined })) {
    server.tools = [tool(name)];
    await page.evaluate((detail) => announce(detail), detail);
    await shows("names", name);
  }
});

test("useMcpTools names a failing server, and keeps the others' tools", async (t) => {
  const down = closing(t, await startScripted({ script: { "*": (exchange) => exchange.send(403) } }));
  const servers = [record("Broker", closing(t, await startScripted())), record("Down", down)];
  const { provide, shows } = await hydrated(t, servers);
  await provide();
  await shows("tools", /^Down: .*403/);
  await shows("names", /^echo$/);
});

test("useMcpTools shows no tool of another workspace than the one named", async (t) => {
  const { page, provide, shows } = await hydrated(t, [record("Broker", closing(t, await startScripted()))]);
  const second = closing(t, await startScripted({ tools: [tool("second")] }));
  await provide();
  await shows("names", /^echo$/);
  await page.evaluate(() => render({ workspace, workspaceId: "next" }));
  await shows("tools", "loading");
  await shows("names", /^$/);
  await page.evaluate(
    async (server) => {
      await workspace.close();
      render({ workspace: await openDesk([server], "next"), workspaceId: "next" });
    },
    record("Broker", second),
  );
  await shows("names", /^second$/);
});

test("useMcpServerTest takes Studio's configuration, and resolves also when it fails", async (t) => {
  const { url } = closing(t, await startSample());
  const { page, provide, shows } = await hydrated(t);
  const config = { name: "Sample", transport: "http", url, headers: {}, timeout: 30_000, workspaceId: "desk" };
  const tested = (changes) => page.evaluate((config) => hooks.testConnection(config), { ...config, ...changes });
  assertFields(await tested(), { success: false, message: /No workspace is open/ });

  await provide();
  await page.waitForFunction(() => !hooks.isLoading);
  const result = await tested();
  assertFields(result, {
    success: true,
    message: "The connection works.",
    negotiatedVersion: "2026-07-28",
    warnings: [],
  });
  assert.ok(result.toolCount > 0 && result.supportedCapabilities.includes("tools"));
  await shows("test", "The connection works.");

  assert.match((await tested({ headers: { "X-Key": "{{MISSING}}" } })).warnings.join(), /MISSING/);
  assertFields(await tested({ url: "" }), { success: false, code: "invalid_config", error: /URL/i });
  assertFields(await tested({ workspaceId: "other" }), { success: false, message: /"desk", not "other"/ });
  await page.evaluate(() => hooks.clearTestResult());
  await shows("test", "untested");
});

test("a test is cancelled by a later one, by another workspace and by unmounting", async (t) => {
  const silent = closing(t, await startScripted({ script: { "*": () => {} } }));
  const { page, provide, shows } = await hydrated(t);
  await provide();
  await page.waitForFunction(() => !hooks.isLoading);
  async function assertCancels(action) {
    const asked = silent.requests.length;
    const slow = page.evaluate((config) => hooks.testConnection(config), record("Silent", silent));
    await shows("test", "testing");
    await until(() => silent.requests.length > asked);
    await action();
    assertFields(await slow, { success: false, code: "aborted" });
  }

  const quick = record("Quick", closing(t, await startScripted()));
  await assertCancels(() => page.evaluate((config) => hooks.testConnection(config), quick));
  await shows("test", "The connection works.");

  await assertCancels(() => page.evaluate(async () => render({ workspace: await openDesk([], "next") })));
  await shows("test", "untested");

  await assertCancels(() => page.evaluate(() => unmount()));
});
