import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, test } from "node:test";
import { assertFields, closing, collect, echoed, failure, textOf } from "../support/fixtures.mjs";
import { startScripted, textResult } from "../support/scripted.mjs";
import { until } from "../support/wait.mjs";
import { startWorker, workerSession } from "./support.mjs";

const filesOf = ({ state }) =>
  readdirSync(state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test("everything survives a restart, encrypted; a wrong key or a newer schema changes nothing", async (t) => {
  const [worker, server] = [closing(t, await startWorker()), closing(t, await startScripted())];
  const workspace = closing(t, await worker.open());
  await workspace.setVariable("personal", "KEY", "variable-secret", { hosts: ["127.0.0.1"] });
  const headers = { "X-Key": "{{KEY}}", "X-Literal": "literal-secret" };
  const { id } = await workspace.addServer({ name: "Broker", url: server.url, headers });
  await workspace.setPolicy(id, { tools: { sell: "deny" } });
  const { auditId } = await workspace.callTool(id, "echo", { note: "argument-secret" });
  await worker.stop();
  const stored = filesOf(worker)
    .map((file) => readFileSync(file, "latin1"))
    .join();
  assert.ok(stored.includes(auditId));
  assert.doesNotMatch(stored + worker.logs, /(variable|literal|argument)-secret/);

  await worker.start({ ENCRYPTION_KEY: "another key" });
  for (const refused of [worker.open({ id: workspace.id }), workspace.setServers([])].map(failure)) {
    assertFields(await refused, { code: "storage", message: /ENCRYPTION_KEY/ });
  }

  const shiftSchema = async (by) => {
    await worker.stop();
    const database = new DatabaseSync(
      filesOf(worker).find((file) => /WorkspaceObject.*[0-9a-f]{64}\.sqlite$/.test(file)),
    );
    database.exec(`UPDATE schema_versions SET version = version + ${by}`);
    database.close();
    await worker.start();
  };
  await shiftSchema(1);
  assertFields(await failure(workspace.listServers()), { code: "storage", message: /version 2/ });
  await shiftSchema(-1);

  assert.deepEqual((await workspace.listPolicies())[0].tools, { sell: "deny" });
  assertFields((await workspace.listAudit()).entries[0], { id: auditId, outcome: "ok" });
  await workspace.callTool(id, "echo");
  assertFields(server.received("tools/call")[1].headers, { "x-key": "variable-secret", "x-literal": "literal-secret" });
});

test("killed amid writes and a call, it keeps what it acknowledged and runs nothing again", async (t) => {
  const worker = closing(t, await startWorker());
  const server = closing(t, await startScripted({ script: { "tools/call": () => {} } }));
  const workspace = closing(t, await worker.open());
  const { id } = await workspace.addServer({ name: "Broker", url: server.url });
  const cutOff = failure(workspace.callTool(id, "echo"));
  await until(() => server.count("tools/call"));

  const acknowledged = [];
  let killed = false;
  const writers = [0, 1, 2, 3].map(async (writer) => {
    for (let count = 0; !killed; count++) {
      const name = `${writer}-${count}`;
      await workspace.addServer({ name, enabled: false }).then(
        () => acknowledged.push(name),
        () => {},
      );
    }
  });
  await until(() => acknowledged.length >= 40);
  killed = true;
  await worker.kill();
  await worker.start();
  await Promise.all(writers);

  const names = (await workspace.listServers()).map(({ name }) => name);
  assert.deepEqual(
    acknowledged.filter((name) => !names.includes(name)),
    [],
  );
  assert.equal(new Set(names).size, names.length);
  assertFields(await cutOff, { mayHaveRun: true });
  assert.equal(server.count("tools/call"), 1);
  assertFields((await workspace.listAudit()).entries[0], { tool: "echo", outcome: "started" });
});

describe("the Go instance", () => {
  const suite = workerSession({ main: "e2e/worker/instrumented.mjs", vars: { IDLE_SECONDS: "2" } });
  const instances = () => suite.worker.instances();

  async function connect(t, server) {
    const workspace = closing(t, await suite.worker.open());
    const { id } = await workspace.addServer({ name: "Broker", url: server.url });
    return { workspace, id, call: (args) => workspace.callTool(id, "echo", args) };
  }

  test("is one per workspace, and concurrent calls do not cross", async (t) => {
    const server = closing(t, await startScripted({ reply: "sse" }));
    const desks = await Promise.all([1, 2, 3].map(() => connect(t, server)));
    const numbers = Array.from({ length: 60 }, (_, n) => n);
    const results = await Promise.all(numbers.map((n) => desks[n % 3].call({ n })));
    assert.deepEqual(
      results.map((result) => echoed(result).n),
      numbers,
    );
    assert.deepEqual([server.count("tools/call"), (await instances()).length], [60, 3]);
  });

  test("is replaced after a crash, and events go on", async (t) => {
    const server = closing(t, await startScripted());
    const { workspace, id, call } = await connect(t, server);
    const audit = collect(workspace, "audit");
    server.script["tools/call"] = (call) => call.send(200, {}, { "X-Crash": "1", "Content-Length": "2" });
    assertFields(await failure(call()), { code: "internal", mayHaveRun: true });
    const execute = () => suite.worker.rest(workspace.id, "POST /tools/execute", { serverId: id, toolName: "echo" });
    assertFields(await execute(), { status: 500, code: "internal", mayHaveRun: true });
    delete server.script["tools/call"];
    const { auditId } = await call();
    await until(() => audit.some((entry) => entry.id === auditId && entry.outcome === "ok"));
    assert.equal(server.count("tools/call"), 3);
  });

  test("lets its idle object hibernate, with a socket open, and nothing is lost", async (t) => {
    const server = closing(t, await startScripted({ era: "sse" }));
    const { workspace, call } = await connect(t, server);
    const [audit, servers] = [collect(workspace, "audit"), collect(workspace, "servers")];
    await call();
    await until(() => server.listeners.size === 0);
    const before = (await instances()).length;
    await suite.worker.evict(workspace.id);
    const { auditId } = await call();
    await until(() => audit.some((entry) => entry.id === auditId));
    assert.equal((await instances()).length, before + 1);
    assert.deepEqual(
      servers.filter(({ serverId }) => !serverId),
      [],
      "the socket was dropped",
    );
  });

  test("passes many large replies at once in bounded memory, and refuses a larger one", async (t) => {
    const reply = (call) => call.result(textResult("x".repeat(call.params.arguments.size)));
    const server = closing(t, await startScripted({ script: { "tools/call": reply } }));
    const before = (await instances()).length;
    const { call } = await connect(t, server);
    const sizes = Array.from({ length: 24 }, (_, n) => 3_000_000 + n);
    const results = await Promise.all(sizes.map((size) => call({ size })));
    assert.deepEqual(
      results.map((result) => textOf(result).length),
      sizes,
    );
    const largest = Math.max(...(await instances()).slice(before));
    assert.ok(largest < 64 << 20, `the instance grew to ${largest} bytes, for 72 MB of replies`);
    assertFields(await failure(call({ size: 5 << 20 })), { code: "limit_exceeded", mayHaveRun: true });
    assert.equal(textOf(await call({ size: 1 })), "x");
  });
});
