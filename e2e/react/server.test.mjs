import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { renderToString } from "react-dom/server";
import { fixtures } from "../support/fixtures.mjs";
import { root } from "../support/http.mjs";
import { openInNode } from "../support/local.mjs";
import { app } from "./app.mjs";

test("importing the elements and the React entry in Node makes no fake DOM, and lets Node exit", () => {
  const script = `const before = new Set(Object.getOwnPropertyNames(globalThis));
    await import("mcpwasm/elements");
    await import("mcpwasm/react");
    const added = Object.getOwnPropertyNames(globalThis).filter((name) => !before.has(name) && globalThis[name]);
    console.log(JSON.stringify(added));`;
  const options = { cwd: root, encoding: "utf8", timeout: 60_000 };
  const added = JSON.parse(execFileSync(process.execPath, ["--input-type=module", "-e", script], options));
  // Lit lists its versions in globals.
  assert.deepEqual(
    added.filter((name) => !/^(lit|reactiveElement)/.test(name)),
    [],
  );
});

test("the server renders empty elements and loading hooks, and contacts no server", async (t) => {
  const { workspace, server } = await fixtures(openInNode).scripted(t, { options: { id: "desk" } });
  const complaints = t.mock.method(console, "error");
  const html = renderToString(app({ workspace, readonly: true }));

  const elements = [
    '<mcp-server-list class="list"></mcp-server-list>',
    "<mcp-editor></mcp-editor>",
    "<mcp-variables></mcp-variables>",
    "<mcp-tool-picker></mcp-tool-picker>",
  ];
  assert.deepEqual(html.match(/<mcp-.*?<\/mcp-.*?>/g), elements);
  assert.match(html, /loading.*untested/);
  assert.equal(html, renderToString(app({})));
  assert.equal(complaints.mock.callCount(), 0);
  await workspace.listServers();
  assert.deepEqual(server.requests, []);
});
