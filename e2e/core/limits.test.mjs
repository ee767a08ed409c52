import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, failure, fixtures, textOf } from "../support/fixtures.mjs";
import { openInNode } from "../support/local.mjs";
import { textResult, tool } from "../support/scripted.mjs";
import { sleep } from "../support/wait.mjs";

const { scripted, workspaceFor } = fixtures(openInNode);
const nested = (depth) => JSON.parse("[".repeat(depth) + "]".repeat(depth));

for (const reply of ["json", "sse"]) {
  test(`a ${reply} message past maxMessageBytes is refused while it is being read`, async (t) => {
    const { server, call } = await scripted(t, { reply, options: { maxMessageBytes: 100_000 } });
    server.script["tools/call"] = ({ response }) => {
      response.writeHead(200, { "Content-Type": reply === "sse" ? "text/event-stream" : "application/json" });
      response.write(`${reply === "sse" ? "data: " : ""}{"result":"${"x".repeat(100_000)}`);
    };
    await assert.rejects(call(), { code: "limit_exceeded", message: /100,?000/, mayHaveRun: true });
    server.script["tools/call"] = (exchange) => exchange.result(textResult("x".repeat(99_000)));
    assert.equal(textOf(await call()).length, 99_000);
  });
}

test("a message may have 32 MiB by default", async (t) => {
  const script = {
    "tools/call": (exchange) => exchange.result(textResult("x".repeat(exchange.params.arguments.size))),
  };
  const { call } = await scripted(t, { script });
  const limit = 32 * 2 ** 20;
  assert.equal(textOf(await call("echo", { size: limit - 200 })).length, limit - 200);
  await assert.rejects(call("echo", { size: limit }), { code: "limit_exceeded" });
});

test("JSON may nest 512 deep", async (t) => {
  const script = {
    "tools/call": (exchange) =>
      exchange.result({ content: [], structuredContent: nested(exchange.params.arguments.depth) }),
  };
  const { server, call } = await scripted(t, { script });
  await assert.rejects(call("echo", { depth: 1, deep: nested(600) }), {
    code: "limit_exceeded",
    message: /512/,
    mayHaveRun: false,
  });
  assert.equal(server.count("tools/call"), 0);
  await assert.rejects(call("echo", { depth: 511 }), { code: "limit_exceeded", message: /512/ });
  assert.deepEqual((await call("echo", { depth: 510 })).structuredContent, nested(510));
});

test("a server may list 20,000 tools", async (t) => {
  const { workspace, server } = await scripted(t, {
    tools: Array.from({ length: 20_000 }, (_, index) => tool(`t${index}`)),
  });
  assert.equal((await workspace.discoverTools()).totalCount, 20_000);
  server.tools.push(tool("one_more"));
  assertFields((await workspace.discoverTools({ force: true })).failed[0], {
    code: "limit_exceeded",
    error: /20,?000/,
  });
});

test("a list may have 1,000 pages", async (t) => {
  const script = {
    "tools/list": (exchange) => exchange.result({ tools: [], nextCursor: String(exchange.message.id) }),
  };
  const { workspace, server } = await scripted(t, { script, record: { retries: 3 } });
  assertFields((await workspace.discoverTools()).failed[0], { code: "limit_exceeded", error: /1,?000/ });
  assert.equal(server.count("tools/list"), 1000);
});

test("a workspace may have 1,000 servers", async (t) => {
  const workspace = await workspaceFor(t);
  const records = Array.from({ length: 1001 }, (_, index) => ({ id: `s${index}`, name: `S${index}`, enabled: false }));
  const refusal = { code: "limit_exceeded", message: /1,?000/ };
  await assert.rejects(workspace.setServers(records), refusal);
  await workspace.setServers(records.slice(1));
  await assert.rejects(workspace.addServer(records[0]), refusal);
  assert.equal((await workspace.listServers()).length, 1000);
});

test("a URL may have 2,048 characters", async (t) => {
  const workspace = await workspaceFor(t);
  const record = (length) => ({ name: "Long", enabled: false, url: "https://broker.example/".padEnd(length, "x") });
  await workspace.addServer(record(2048));
  await assert.rejects(workspace.addServer(record(2049)), { code: "limit_exceeded", message: /2,?048/ });
});

test("slow pages and endless progress end at executionTimeout", async (t) => {
  const page = (field) => async (exchange) => {
    await sleep(20);
    exchange.result({ [field]: [], nextCursor: String(exchange.message.id) });
  };
  const script = {
    "tools/list": page("tools"),
    "prompts/list": page("prompts"),
    async "resources/read"(exchange) {
      for (let step = 1; !exchange.closed; step++) {
        exchange.progress(step);
        await sleep(20);
      }
    },
  };
  const { workspace, id } = await scripted(t, {
    script,
    record: { timeout: 1500 },
    options: { executionTimeout: 1600 },
  });
  const [{ failed }, tested, ...refusals] = await Promise.all([
    workspace.discoverTools(),
    workspace.testConnection(id),
    failure(workspace.listPrompts(id)),
    failure(workspace.readResource(id, "file:///prices")),
  ]);
  for (const { code, details } of [failed[0], tested, ...refusals]) {
    assert.deepEqual([code, details.timeoutMs], ["timeout", 1600]);
  }
});

test("a result of 20,000 rows is checked to its end", async (t) => {
  const row = { type: "object", properties: { close: { type: "number" } } };
  const outputSchema = { properties: { rows: { items: { $ref: "#/$defs/row" } } }, $defs: { row } };
  const structuredContent = { rows: [...Array(19_999).fill({ close: 187.15 }), { close: "n/a" }] };
  const script = { "tools/call": (exchange) => exchange.result({ content: [], structuredContent }) };
  const { call } = await scripted(t, { script, tools: [tool("echo", { outputSchema })] });
  // With the clock standing still, as on Cloudflare, the outcome does not depend on this machine's speed.
  const now = performance.now();
  performance.now = () => now;
  t.after(() => delete performance.now);
  assertFields((await call()).warnings[0], { code: "output_mismatch", message: /rows\.19999\.close/ });
});
