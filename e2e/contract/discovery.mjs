import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, closing, collect, namesOf } from "../support/fixtures.mjs";
import { startScripted, tool } from "../support/scripted.mjs";
import { until } from "../support/wait.mjs";

export function discoveryTests({ scripted, listens }) {
  test("a tool keeps every field, and says where it came from", async (t) => {
    const sent = tool("quote", { description: "Price ✓", _meta: { a: [1] }, future: true, serverId: "forged" });
    const { workspace, id } = await scripted(t, { tools: [sent], record: { id: "mcp-desk" } });
    assertFields(await workspace.discoverTools(), {
      tools: [{ ...sent, id: "mcp-desk-quote", serverId: id, serverName: "Broker" }],
      totalCount: 1,
      byServer: { [id]: 1 },
      changed: [],
      warnings: [],
    });
  });

  test("fifty askers at once cause one handshake and one list", async (t) => {
    const { server, toolNames } = await scripted(t);
    const answers = await Promise.all(Array.from({ length: 50 }, () => toolNames()));
    assert.deepEqual(answers, Array(50).fill(["echo"]));
    assert.deepEqual([server.count("initialize"), server.count("tools/list")], [1, 1]);
  });

  test("the list is cached until a refresh is forced, on the same connection", async (t) => {
    const { server, toolNames } = await scripted(t);
    await toolNames();
    server.tools = [tool("new")];
    assert.deepEqual(await toolNames(), ["echo"]);
    assert.deepEqual(await toolNames({ force: true }), ["new"]);
    assert.deepEqual([server.count("initialize"), server.count("tools/list")], [1, 2]);
  });

  test("an edit of the record reloads it", async (t) => {
    const { workspace, server, id, toolNames } = await scripted(t);
    await toolNames();
    server.tools = [tool("new")];
    await workspace.updateServer(id, { name: "Renamed", headers: { "X-Desk": "fx" } });
    assertFields((await workspace.discoverTools()).tools[0], { name: "new", serverName: "Renamed" });
  });

  test("a disabled server gives no tools and takes no calls", async (t) => {
    const { workspace, server, id, call, toolNames } = await scripted(t);
    await toolNames();
    await workspace.updateServer(id, { enabled: false });
    assert.deepEqual(await toolNames(), []);
    await assert.rejects(call(), { code: "not_found", mayHaveRun: false });
    assert.equal(server.count("tools/call"), 0);
    await until(() => server.sessions.size === 0);
  });

  test("pages are joined, and an empty cursor is a cursor", async (t) => {
    const pages = new Map([
      [undefined, { tools: [tool("a")], nextCursor: "" }],
      ["", { tools: [], nextCursor: "last" }],
      ["last", { tools: [tool("b")], nextCursor: null }],
    ]);
    const script = { "tools/list": (exchange) => exchange.result(pages.get(exchange.params.cursor)) };
    assert.deepEqual(await (await scripted(t, { script })).toolNames(), ["a", "b"]);
  });

  test("a failing server and a silent one do not hide the others", async (t) => {
    const { workspace, id } = await scripted(t);
    const failing = closing(t, await startScripted({ script: { "*": (exchange) => exchange.send(500, "Oops") } }));
    const silent = closing(t, await startScripted({ script: { "*": () => {} } }));
    await workspace.addServer({ id: "failing", name: "A", url: failing.url, retries: 0 });
    await workspace.addServer({ id: "silent", name: "AA", url: silent.url, retries: 0, timeout: 1000 });
    const { tools, failed } = await workspace.discoverTools();
    assert.deepEqual(
      tools.map((found) => found.serverId),
      [id],
    );
    assert.deepEqual(failed.map(({ serverId, code }) => `${serverId} ${code}`).sort(), [
      "failing http",
      "silent timeout",
    ]);
  });

  test("servers are asked at once", async (t) => {
    const waiting = [];
    const answerTogether = (exchange) => {
      if (waiting.push(exchange) === 2) for (const held of waiting) held.next();
    };
    const { workspace, id } = await scripted(t, { script: { "tools/list": answerTogether } });
    const second = closing(
      t,
      await startScripted({ script: { "tools/list": answerTogether }, tools: [tool("other")] }),
    );
    await workspace.addServer({ name: "Second", url: second.url });
    assert.deepEqual(namesOf(await workspace.discoverTools()), ["echo", "other"]);
    assert.deepEqual(namesOf(await workspace.discoverTools({ serverId: id })), ["echo"]);
  });

  test("a load that an edit overtook is discarded", async (t) => {
    const { workspace, server, id, toolNames } = await scripted(t, { script: { "tools/list": () => {} } });
    const moved = closing(t, await startScripted({ tools: [tool("moved")] }));
    const overtaken = toolNames();
    const held = await until(() => server.received("tools/list")[0]);
    await workspace.updateServer(id, { url: moved.url });
    held.next();
    assert.deepEqual(await overtaken, ["moved"]);
    assert.deepEqual(await toolNames(), ["moved"]);
  });

  test("one asker's abort leaves the shared load to the others", async (t) => {
    const { server, toolNames } = await scripted(t, { script: { "tools/list": () => {} } });
    const abort = new AbortController();
    const [leaving, staying] = [toolNames({ signal: abort.signal }), toolNames()];
    const held = await until(() => server.received("tools/list")[0]);
    abort.abort();
    await assert.rejects(leaving, { code: "aborted" });
    held.next();
    assert.deepEqual(await staying, ["echo"]);
  });

  test("listing is retried, and a connection test is not", async (t) => {
    const { workspace, server, id, toolNames } = await scripted(t, { record: { retries: 2 } });
    server.script["tools/list"] = (exchange) =>
      server.count("tools/list") <= 3 ? exchange.send(503, "Busy") : exchange.next();
    assertFields(await workspace.testConnection(id), { success: false, code: "http" });
    assert.equal(server.count("tools/list"), 1);
    assert.deepEqual(await toolNames({ force: true }), ["echo"]);
    assert.equal(server.count("tools/list"), 4);
  });

  test("a short ttlMs wins over the five minutes", async (t) => {
    const { server, toolNames } = await scripted(t, { era: "modern" });
    server.script["tools/list"] = (exchange) => exchange.result({ tools: server.tools, ttlMs: 100 });
    await toolNames();
    server.tools = [tool("new")];
    await until(async () => (await toolNames()).includes("new"));
  });

  test("with ttlMs 0 the held list comes at once, and is refreshed behind it", async (t) => {
    const { server, toolNames } = await scripted(t, { era: "modern" });
    server.script["tools/list"] = (exchange) => exchange.result({ tools: server.tools, ttlMs: 0 });
    await toolNames();
    server.script["tools/list"] = () => {};
    server.tools = [tool("new")];
    const refresh = await until(async () => {
      assert.deepEqual(await toolNames(), ["echo"]);
      return server.received("tools/list")[1];
    });
    refresh.next();
    await until(async () => (await toolNames()).includes("new"));
  });

  for (const era of listens ? ["legacy", "sse", "modern"] : []) {
    test(`list_changed reloads the list and tells the listeners (${era})`, async (t) => {
      const { workspace, server, toolNames } = await scripted(t, { era });
      await toolNames();
      const events = collect(workspace, "tools");
      await until(() => server.listeners.size > 0);
      server.tools = [tool("new")];
      server.notify("notifications/tools/list_changed");
      await until(() => events.length > 0 && server.count("tools/list") > 1);
      assert.deepEqual(await toolNames(), ["new"]);
    });
  }
}
