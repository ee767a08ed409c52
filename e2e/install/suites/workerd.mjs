import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { closing, echoed } from "../../support/fixtures.mjs";
import { root } from "../../support/http.mjs";
import { startScripted } from "../../support/scripted.mjs";
import { until } from "../../support/wait.mjs";
import { serve } from "../programs.mjs";
import { consumer } from "../projects.mjs";
import { assertExampleOutput, firstExample } from "../readme.mjs";

export function workerdSuite() {
  let wrangler;
  before(async () => {
    const project = await consumer();
    project.write("durable-object/example.js", firstExample);
    const dev = [join(root, "node_modules/.bin/wrangler"), "dev", "--ip", "127.0.0.1", "--inspector-port", "0"];
    wrangler = await serve((port) => [...dev, "--port", port], { cwd: join(project.folder, "durable-object") });
  });
  after(() => wrangler?.close());

  async function ask(request) {
    const response = await fetch(wrangler.origin, { method: "POST", body: JSON.stringify(request) });
    assert.equal(response.status, 200, wrangler.output());
    return response.json();
  }

  test("a Durable Object runs the example", async () => {
    assert.equal(await ask({ desk: "readme", method: "example" }), "finished");
    await until(() => wrangler.output().includes("cost"));
    assertExampleOutput(wrangler.output());
  });

  test("objects and plain requests of one isolate call at the same time", async (t) => {
    const desks = ["first", "second", "first", "second", undefined, undefined];
    const held = [];
    const answerTogether = (exchange) => {
      if (held.push(exchange) === desks.length) for (const each of held) each.next();
    };
    const { url } = closing(t, await startScripted({ script: { "tools/call": answerTogether } }));
    const calls = desks.map((desk, index) => ask({ desk, method: "call", url, tool: "echo", args: { index } }));
    assert.deepEqual(
      (await Promise.all(calls)).map(echoed),
      desks.map((_, index) => ({ index })),
    );
  });

  test("closing ends the session, and a running call says that it may have run", async (t) => {
    const server = closing(t, await startScripted({ script: { "tools/call": () => {} } }));
    const call = ask({ desk: "closing", method: "call", url: server.url, tool: "echo" });
    await until(() => server.count("tools/call"));
    await ask({ desk: "closing", method: "close" });
    assert.deepEqual(await call, { code: "closed", mayHaveRun: true });
    assert.equal(server.count("DELETE"), 1);
  });
}
