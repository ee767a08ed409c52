import assert from "node:assert/strict";
import { textOf } from "../../e2e/support/fixtures.mjs";
import { startScripted, textResult } from "../../e2e/support/scripted.mjs";
import { sleep } from "../../e2e/support/wait.mjs";
import { startWorker } from "../../e2e/worker/support.mjs";
import { printTable, verdict } from "../measure.mjs";
import { inspect } from "./inspector.mjs";

const settlingCalls = 300;
const replies = 50;
const replyBytes = 3e6;
const isolateMb = 128;

/** Weighs a new isolate: empty, with connected workspaces, and at its peak while they all receive large replies. */
async function weigh(workspaces) {
  const server = await startScripted({ era: "modern" });
  const worker = await startWorker({ main: "bench/worker/weighed.mjs", inspectorPort: 0 });
  const inspector = await inspect(worker);
  const liveMb = async () => {
    // Sent together, so that little new garbage is counted.
    const [wasmBytes, { usedSize, embedderHeapUsedSize, backingStorageSize }] = await Promise.all([
      inspector.evaluate("collectAndWeigh()"),
      inspector.send("Runtime.getHeapUsage"),
    ]);
    return (wasmBytes + usedSize + embedderHeapUsedSize + backingStorageSize) / 1e6;
  };
  try {
    const empty = await liveMb();
    const calls = [];
    while (calls.length < workspaces) {
      const workspace = await worker.open();
      const { id } = await workspace.addServer({ name: "Bench", url: server.url, timeout: 120_000 });
      calls.push(() => workspace.callTool(id, "echo"));
      await calls.at(-1)();
    }
    const connected = await liveMb();
    // Go's heap grows until its first collections, and then stays.
    for (let round = 0; round < settlingCalls; round++) await Promise.all(calls.map((call) => call()));
    const settled = await liveMb();

    server.script["tools/call"] = (call) => call.result(textResult("x".repeat(replyBytes)));
    const results = Promise.all(Array.from({ length: replies }, (_, n) => calls[n % workspaces]()));
    let peak = 0;
    while (!(await Promise.race([results, sleep(10)]))) peak = Math.max(peak, await liveMb());
    for (const result of await results) assert.equal(textOf(result).length, replyBytes);
    return {
      Workspaces: workspaces,
      "Empty MB": empty,
      "MB per new workspace": (connected - empty) / workspaces,
      [`After ${settlingCalls} calls`]: (settled - empty) / workspaces,
      "Peak MB": peak,
      Target: verdict(peak, isolateMb),
    };
  } finally {
    inspector.close();
    await Promise.all([worker.close(), server.close()]);
  }
}

export async function reportMemory() {
  process.env.MINIFLARE_WORKERD_V8_FLAGS = "--expose-gc";
  try {
    const rows = [];
    for (const workspaces of [1, 5, 10]) rows.push(await weigh(workspaces));
    printTable(`Live memory of one isolate, and its peak under ${replies} concurrent replies of 3 MB`, rows);
  } finally {
    delete process.env.MINIFLARE_WORKERD_V8_FLAGS;
  }
}
