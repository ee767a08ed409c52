import assert from "node:assert/strict";
import { test } from "node:test";
import { textOf } from "../../support/fixtures.mjs";
import { textResult } from "../../support/scripted.mjs";
import { sleep, until } from "../../support/wait.mjs";

const json = { "Content-Type": "application/json" };
const answer = (exchange) => exchange.line(textResult("价格 ✓"));

export function streams({ scripted }) {
  test("a session id on an SSE reply to initialize is echoed", async (t) => {
    const { server, call } = await scripted(t, { reply: "sse" });
    await call();
    assert.equal(server.received("tools/call")[0].headers["mcp-session-id"], server.received("initialize")[0].session);
  });

  for (const [quirk, frame] of Object.entries({
    "CRLF line ends": (line) => `event: message\r\ndata: ${line}\r\n\r\n`,
    "CR line ends": (line) => `event: message\rdata: ${line}\r\r`,
    "no space and no event name": (line) => `data:${line}\n\n`,
    "JSON over several data lines": (line) => `data: ${line.replaceAll(',"', ',\ndata: "')}\n\n`,
    "a byte order mark": (line) => `\ufeffdata: ${line}\n\n`,
    "comments, keepalives and a priming event": (line) =>
      `id: 1\ndata:\n\n: hi\n\nevent: keepalive\ndata: ping\n\ndata: ${line}\n\n`,
  })) {
    test(`a stream with ${quirk} that stays open gives its result, and is released`, async (t) => {
      const { server, call } = await scripted(t, {
        script: { "tools/call": (exchange) => exchange.write(frame(answer(exchange))) },
      });
      assert.equal(textOf(await call()), "价格 ✓");
      await until(() => server.received("tools/call")[0].closed);
    });
  }

  test("a stream that ends early is resumed from its event id, with one POST", async (t) => {
    const { server, call } = await scripted(t);
    server.script["tools/call"] = (exchange) => {
      exchange.write("id: 41\nretry: 10\ndata:\n\n");
      exchange.response.end();
    };
    server.script.GET = (exchange) =>
      exchange.headers["last-event-id"] === "41"
        ? exchange.write(`id: 42\ndata: ${answer(server.received("tools/call")[0])}\n\n`)
        : exchange.next();
    assert.equal(textOf(await call()), "价格 ✓");
    assert.equal(server.count("tools/call"), 1);
  });

  for (const [ending, end] of Object.entries({
    ends: (exchange) => exchange.response.end(),
    breaks: (exchange) => exchange.drop(),
  })) {
    test(`a stream that ${ending} early without an event id fails as lost, with one POST`, async (t) => {
      const { server, call } = await scripted(t, {
        script: { "tools/call": (exchange) => exchange.progress(1) },
        record: { retries: 3 },
      });
      const running = call("echo", {}, { onProgress: () => end(server.received("tools/call")[0]) });
      await assert.rejects(running, { code: "connection_lost", mayHaveRun: true });
      assert.equal(server.count("tools/call"), 1);
    });
  }

  test("when an HTTP+SSE stream drops, its call fails as lost and the next one connects again", async (t) => {
    const { server, call } = await scripted(t, { era: "sse" });
    server.script["tools/call"] = (exchange) => {
      exchange.send(202);
      for (const listener of server.listeners) listener.drop();
    };
    await assert.rejects(call(), { code: "connection_lost", mayHaveRun: true });
    delete server.script["tools/call"];
    assert.equal(textOf(await call()), "{}");
    assert.deepEqual([server.count("notifications/initialized"), server.count("tools/call")], [2, 2]);
  });

  // That its cost is linear is measured by `make bench`.
  test("a data line of 5 MB arrives whole", async (t) => {
    const text = "0123456789".repeat(500_000);
    const { call } = await scripted(t, {
      reply: "sse",
      script: { "tools/call": (exchange) => exchange.result(textResult(text)) },
    });
    assert.ok(textOf(await call()) === text);
  });

  test("a batch of messages is accepted", async (t) => {
    const script = {
      "tools/call": (exchange) => exchange.send(200, `[{"jsonrpc":"2.0","method":"x"},${answer(exchange)}]`, json),
    };
    assert.equal(textOf(await (await scripted(t, { revision: "2025-03-26", script })).call()), "价格 ✓");
  });

  for (const listening of [true, false]) {
    test(`progress outlasts the timeout ${listening ? "with" : "without"} onProgress`, async (t) => {
      const { server, call, toolNames } = await scripted(t);
      server.script["tools/call"] = async (exchange) => {
        for (let step = 1; step <= 25; step++) exchange.progress(await sleep(100, step));
        exchange.result(textResult("done"));
      };
      await toolNames();
      assert.equal(textOf(await call("echo", {}, { timeout: 2000, ...(listening && { onProgress() {} }) })), "done");
    });
  }

  test("endless progress ends at the ceiling, which is never below the timeout", async (t) => {
    const { server, call } = await scripted(t, { record: { timeout: 2500 }, options: { executionTimeout: 1 } });
    server.script["tools/call"] = async (exchange) => {
      for (let step = 1; !exchange.closed; step++) exchange.progress(await sleep(50, step));
    };
    const started = performance.now();
    await assert.rejects(call(), { code: "timeout", mayHaveRun: true });
    assert.ok(performance.now() - started >= 2400);
    await until(() => server.count("notifications/cancelled"));
  });
}
