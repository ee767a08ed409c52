import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertFields, closing, collect, echoed, textOf } from "../support/fixtures.mjs";
import { startOfficial } from "../support/official.mjs";
import { startEverything } from "../support/processes.mjs";
import { sleep, until } from "../support/wait.mjs";

/** Resources, prompts, completion, logs and elicitation, against servers of both eras that we did not write. */
export function featureTests({ connectTo, scripted, listens }) {
  let everything;
  before(async () => {
    everything = await startEverything();
  });
  after(() => everything.close());

  async function official(t, settings) {
    const server = await startOfficial();
    return { server, ...(await connectTo(t, server.url, settings).finally(() => closing(t, server))) };
  }

  for (const protocolVersion of ["2026-07-28", "2025-11-25"]) {
    test(`resources, prompts and completion (${protocolVersion})`, async (t) => {
      const { workspace, id } = await official(t, { record: { protocolVersion } });
      assertFields(await workspace.testConnection(id), { negotiatedVersion: protocolVersion });
      assertFields((await workspace.listResources(id))[0], { name: "hours", uri: "market://hours" });
      assertFields((await workspace.listResourceTemplates(id))[0], { uriTemplate: "market://quote/{symbol}" });
      assertFields((await workspace.readResource(id, "market://quote/AAPL")).contents[0], { text: "Quote of AAPL" });
      await assert.rejects(workspace.readResource(id, "market://absent"), { message: /market:\/\/absent/ });

      assertFields((await workspace.listPrompts(id))[0], { name: "review" });
      const { messages } = await workspace.getPrompt(id, "review", { symbol: "腾讯" });
      assert.deepEqual(messages, [{ role: "user", content: { type: "text", text: "Review 腾讯" } }]);
      for (const ref of [
        { type: "ref/prompt", name: "review" },
        { type: "ref/resource", uri: "market://quote/{symbol}" },
      ]) {
        const completion = await workspace.complete(id, { ref, argument: { name: "symbol", value: "A" } });
        assert.deepEqual(completion.values, ["AAPL", "AMZN"]);
      }
    });

    test(`server log messages (${protocolVersion})`, async (t) => {
      const { workspace, id, call } = await official(t, { record: { protocolVersion } });
      const logs = collect(workspace, "log");
      await call("log");
      assertFields(await until(() => logs[0]), {
        source: "server",
        serverId: id,
        level: "warning",
        logger: "risk",
        data: { margin: "low" },
      });
    });
  }

  test("a server without resources or prompts has empty lists", async (t) => {
    const { workspace, id } = await scripted(t);
    assert.deepEqual([await workspace.listResources(id), await workspace.listPrompts(id)], [[], []]);
  });

  test("a resource is kept for its ttlMs, and read again without one", async (t) => {
    const script = {
      "resources/read"(exchange) {
        const { uri } = exchange.params;
        exchange.result({ contents: [{ uri, text: "x" }], ...(uri === "market://kept" && { ttlMs: 60_000 }) });
      },
    };
    const { workspace, server, id } = await scripted(t, { era: "modern", script });
    for (const name of ["kept", "live", "kept", "live"]) await workspace.readResource(id, `market://${name}`);
    const read = server.received("resources/read").map(({ params }) => params.uri);
    assert.deepEqual(read, ["market://kept", "market://live", "market://live"]);
  });

  test("only the capabilities that are served are declared", async (t) => {
    for (const [options, capabilities] of [
      [{}, {}],
      [{ onElicit: async () => ({ action: "cancel" }) }, { elicitation: { form: {}, url: {} } }],
    ]) {
      const { server, call } = await scripted(t, { options });
      await call();
      assert.deepEqual(server.received("initialize").at(-1).params.capabilities, capabilities);
    }
  });

  test("form and URL elicitation over several round trips", async (t) => {
    const asked = [];
    const onElicit = async (request, { serverId }) => {
      asked.push({ ...request, serverId });
      return { action: "accept", content: { quantity: 5 } };
    };
    const { id, call } = await official(t, { options: { onElicit } });
    assert.deepEqual(echoed(await call("form")), { action: "accept", content: { quantity: 5, account: "paper" } });
    assert.deepEqual(echoed(await call("link")), { action: "accept" });
    assertFields(asked[0], { serverId: id, message: "How many?" });
    assertFields(asked[1], { mode: "url", url: "https://broker.example/" });
  });

  test("form and URL elicitation in a session", async (t) => {
    const asked = [];
    const onElicit = async (request) => {
      asked.push(request.url ?? "form");
      return { action: "accept", content: { name: "Ada" } };
    };
    const { call } = await connectTo(t, everything.url, { options: { onElicit } });
    assert.match(JSON.stringify(await call("trigger-elicitation-request")), /Ada.*dark and stormy night/);
    const url = "https://broker.example/link";
    assert.match(textOf(await call("trigger-url-elicitation", { url, errorPath: true })), /completed/);
    assert.deepEqual(asked, ["form", "https://modelcontextprotocol.io", url]);
  });

  test("time spent waiting for a person does not count", async (t) => {
    const onElicit = () => sleep(2500, { action: "decline" });
    const { call, toolNames } = await connectTo(t, everything.url, { options: { onElicit } });
    await toolNames();
    assert.match(textOf(await call("trigger-elicitation-request", {}, { timeout: 2000 })), /declined/);
  });

  test("aborting a call withdraws its question", async (t) => {
    const abort = new AbortController();
    let question;
    const onElicit = (_, { signal }) => {
      question = signal;
      abort.abort();
      return new Promise(() => {});
    };
    const { call } = await official(t, { options: { onElicit } });
    await assert.rejects(call("form", {}, { signal: abort.signal }), { code: "aborted" });
    await until(() => question.aborted);
  });

  test("marked arguments travel as headers too", async (t) => {
    const { server, call } = await official(t);
    const args = { venue: "Zürich", lots: 3, options: { dry: false } };
    assert.deepEqual(echoed(await call("route", args)), args);
    assertFields(server.received("tools/call")[0], {
      "mcp-protocol-version": "2026-07-28",
      "mcp-name": "route",
      "mcp-param-venue": "=?base64?WsO8cmljaA==?=",
      "mcp-param-lots": "3",
      "mcp-param-dry": "false",
    });
  });

  if (!listens) return;

  test("a subscription brings changed tools and updated resources", async (t) => {
    const { workspace, server, id, toolNames } = await official(t);
    await toolNames();
    const updates = [];
    const stop = await workspace.watchResource(id, "market://hours", ({ uri }) => updates.push(uri));
    server.notify.resourceUpdated("market://quote/AAPL");
    server.notify.resourceUpdated("market://hours");
    await until(() => updates.length > 0);
    assert.deepEqual(updates, ["market://hours"]);
    stop();
    server.addTool("late");
    await until(async () => (await toolNames()).includes("late"));
  });

  test("a resource is watched in a session", async (t) => {
    // Its own server, since a page keeps only a few streams open to one origin.
    const { workspace, id, call } = await connectTo(t, closing(t, await startEverything()).url);
    const [{ uri }] = await workspace.listResources(id);
    const updates = [];
    await workspace.watchResource(id, uri, (update) => updates.push(update.uri));
    await call("toggle-subscriber-updates");
    assert.equal(await until(() => updates[0]), uri);
  });

  test("a watch outlasts its server's being disabled", async (t) => {
    const { workspace, id } = await connectTo(t, closing(t, await startEverything()).url);
    const [{ uri }] = await workspace.listResources(id);
    const updates = [];
    await workspace.watchResource(id, uri, (update) => updates.push(update.uri));
    await workspace.updateServer(id, { enabled: false });
    // Long enough for the watch to find the server disabled.
    await sleep(1000);
    await workspace.updateServer(id, { enabled: true });
    assert.equal(await until(() => updates[0]), uri);
  });
}
