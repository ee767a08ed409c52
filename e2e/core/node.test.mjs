import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { closing, fixtures } from "../support/fixtures.mjs";
import { root } from "../support/http.mjs";
import { openInNode } from "../support/local.mjs";
import { startScripted } from "../support/scripted.mjs";
import { until } from "../support/wait.mjs";

// Every Node on PATH, since the package supports older ones than its tools do.
const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "node"));
const nodes = new Set([process.execPath, ...candidates.filter(existsSync)].map((path) => realpathSync(path)));

/** Resolves once the script has exited by itself. */
const run = (node, script) =>
  promisify(execFile)(node, ["--input-type=module", "-e", script], { cwd: root, timeout: 30_000 });

for (const node of nodes) {
  for (const era of ["legacy", "modern", "sse"]) {
    test(`${node} calls a ${era} server, and exits by itself after close`, async (t) => {
      const server = closing(t, await startScripted({ era }));
      const output = await run(
        node,
        `import { openWorkspace } from "mcpwasm";
        const workspace = await openWorkspace({ allowHosts: ["127.0.0.1"] });
        workspace.on("tools", () => {});
        const { id } = await workspace.addServer({ name: "Broker", url: "${server.url}" });
        console.log((await workspace.callTool(id, "echo", { a: 1 })).content[0].text);
        await workspace.close();`,
      );
      assert.deepEqual({ ...output }, { stdout: '{"a":1}\n', stderr: "" });
    });
  }
}

test("importing it, as server-side rendering does, loads and changes nothing", async () => {
  const { stdout } = await run(
    process.execPath,
    `const before = Reflect.ownKeys(globalThis);
    globalThis.fetch = WebAssembly.compile = WebAssembly.instantiate = () => console.log("loaded");
    const exported = Object.keys(await import("mcpwasm"));
    console.log(JSON.stringify({ exported, added: Reflect.ownKeys(globalThis).filter((key) => !before.includes(key)) }));`,
  );
  assert.deepEqual(JSON.parse(stdout), { exported: ["McpError", "openWorkspace", "popupOAuth"], added: [] });
});

test("an order that is refused for its session is sent once more, since Node resends nothing", async (t) => {
  const { server, call } = await fixtures(openInNode).scripted(t);
  await call();
  server.sessions.clear();
  await call();
  assert.deepEqual([server.count("initialize"), server.count("tools/call")], [2, 3]);
});

test("cacheTtl sets how long tools are kept, and how often a listener has them refreshed", async (t) => {
  const { workspace, server, toolNames } = await fixtures(openInNode).scripted(t, { options: { cacheTtl: 50 } });
  await until(async () => (await toolNames()) && server.count("tools/list") > 1);
  workspace.on("tools", () => {});
  await until(() => server.count("tools/list") > 4);
});

test("an argument of the wrong kind is an McpError that names it", async (t) => {
  const { workspace, id, call } = await fixtures(openInNode).scripted(t);
  const misuses = {
    headers: () => workspace.updateServer(id, { headers: new Headers({ "X-Key": "1" }) }),
    at: () => call("echo", { at: new Date("never") }),
    signal: () => call("echo", {}, { signal: new AbortController() }),
    ids: () => workspace.agentTools("mcp-broker-echo"),
    changes: () => workspace.acceptTools(id, ["echo"]),
  };
  for (const [field, misuse] of Object.entries(misuses)) {
    await assert.rejects(misuse, { name: "McpError", message: new RegExp(`${field} `) });
  }
});
