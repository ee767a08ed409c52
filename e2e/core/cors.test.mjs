// What only a browser does to a client: CORS, CSP, mixed content, its connection limit and its unseen resending.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, closing, echoed, fixtures, namesOf } from "../support/fixtures.mjs";
import { deadOrigin, serveSite } from "../support/http.mjs";
import { chromiumSession, openerIn, pageOpener } from "../support/in-page.mjs";
import { startScripted, tool } from "../support/scripted.mjs";
import { until } from "../support/wait.mjs";

const chromium = chromiumSession();
const { scripted, connectTo, workspaceFor } = fixtures(pageOpener(chromium));

test("a server without CORS is told the headers to add, and they are enough", async (t) => {
  const record = { headers: { "X-Api-Key": "key" } };
  const { workspace, server, id } = await scripted(t, { cors: false, record });
  const result = await workspace.testConnection(id);
  assertFields(result, {
    success: false,
    code: "cors",
    hint: new RegExp(`Access-Control-Allow-Origin: ${chromium.site.origin}`),
  });

  server.script["*"] = (exchange) => {
    for (const line of result.details.headers) exchange.response.setHeader(...line.split(": "));
    return exchange.method === "OPTIONS" ? exchange.send(204) : exchange.next();
  };
  assertFields(await workspace.testConnection(id), { success: true, warnings: [] });
});

test("the probe that tells CORS from an outage carries no key", async (t) => {
  const server = closing(t, await startScripted({ cors: false }));
  const { workspace, id } = await connectTo(t, `${server.url}?key=secret`);
  await workspace.testConnection(id);
  assert.deepEqual([...new Set(server.received("HEAD").map(({ query }) => query.size))], [0]);
});

test("an outage is not blamed on CORS", async (t) => {
  const { workspace, id } = await connectTo(t, `${await deadOrigin()}/mcp`);
  assertFields(await workspace.testConnection(id), { code: "network" });
});

test("an unexposed Mcp-Session-Id is named", async (t) => {
  const { workspace, id } = await scripted(t, { cors: { expose: "" } });
  assertFields(await workspace.testConnection(id), {
    code: "cors",
    hint: /Access-Control-Expose-Headers: Mcp-Session-Id/,
  });
});

for (const [era, allow, missing] of [
  ["legacy", "Content-Type, Mcp-Session-Id, MCP-Protocol-Version", /Mcp-Method/],
  ["legacy", "Content-Type, Mcp-Session-Id", /MCP-Protocol-Version/],
  ["modern", "Content-Type, MCP-Protocol-Version", /Mcp-Method/],
  ["modern", "Content-Type", /MCP-Protocol-Version/],
]) {
  test(`a ${era} server that allows only ${allow} connects, with a warning`, async (t) => {
    const { workspace, id, call } = await scripted(t, { era, cors: { allow } });
    const result = await workspace.testConnection(id);
    assertFields(result, { success: true });
    assertFields(result.warnings[0], { message: missing });
    assert.deepEqual(echoed(await call("echo", { a: 1 })), { a: 1 });
  });
}

test("the page's Content-Security-Policy is named, with the origin to add", async (t) => {
  const headers = { "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
  const site = closing(t, await serveSite({ headers, folders: { "/support/": "e2e/support" } }));
  const { workspace, server, id } = await fixtures(await openerIn(await chromium.newPage(site.origin))).scripted(t);
  assertFields(await workspace.testConnection(id), {
    error: /Content-Security-Policy/,
    hint: new RegExp(`${server.origin}.*connect-src`),
  });
});

test("mixed content is named", async (t) => {
  // The test answers for the https page and refuses all else, so nothing leaves the browser.
  const page = await chromium.newPage();
  await page.route("**", async (route) => {
    const { origin, pathname } = new URL(route.request().url());
    if (origin !== "https://studio.test") return route.abort();
    await route.fulfill({ response: await route.fetch({ url: chromium.site.origin + pathname }) });
  });
  await page.goto("https://studio.test/");
  const { workspace, id } = await fixtures(await openerIn(page)).connectTo(t, "http://broker.test/mcp");
  assertFields(await workspace.testConnection(id), { success: false, error: /mixed content/, hint: /https/ });
});

for (const era of ["legacy", "modern", "sse"]) {
  test(`eight ${era} servers on one origin, in each of two tabs, do not starve calls`, async (t) => {
    const server = closing(t, await startScripted({ era }));
    const context = closing(t, await chromium.browser.newContext());
    const records = Array.from({ length: 8 }, (_, index) => ({
      id: `s${index}`,
      name: `S${index}`,
      url: `${server.url}?${index}`,
    }));
    for (let tab = 0; tab < 2; tab++) {
      const page = await context.newPage();
      await page.goto(chromium.site.origin);
      const workspace = await (await openerIn(page))();
      await workspace.setServers(records);
      assert.equal(namesOf(await workspace.discoverTools()).length, 8);
      const results = await Promise.all(records.map(({ id }) => workspace.callTool(id, "echo", { id })));
      assert.deepEqual(
        results.map(echoed),
        records.map(({ id }) => ({ id })),
      );
    }
  });
}

test("an order that is refused for its session is not sent again, since the browser may have sent it twice", async (t) => {
  const script = { "tools/call": (exchange) => exchange.error(-32001, "Session not found", { status: 404 }) };
  const { server, call } = await scripted(t, { script, tools: [tool("order")] });
  await assert.rejects(call("order"), { mayHaveRun: true });
  assert.equal(server.count("tools/call"), 1);
});

test("an idle session is renewed before an order", async (t) => {
  const page = await chromium.newPage();
  await page.clock.install();
  const { server, call } = await fixtures(await openerIn(page)).scripted(t, { tools: [tool("order")] });
  await call("order");
  server.sessions.clear();
  await page.clock.fastForward(45_000);
  await call("order");
  assert.deepEqual([server.count("tools/call"), server.count("initialize")], [2, 2]);
});

test("closing a workspace ends its sessions", async (t) => {
  const [workspace, server] = [await workspaceFor(t), closing(t, await startScripted())];
  await workspace.addServer({ name: "Broker", url: server.url });
  await workspace.discoverTools();
  assert.equal(server.sessions.size, 1);
  await workspace.close();
  await until(() => server.sessions.size === 0 && server.listeners.size === 0);
});
