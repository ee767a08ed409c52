import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, closing, fixtures } from "../support/fixtures.mjs";
import { openInNode } from "../support/local.mjs";
import { startScripted } from "../support/scripted.mjs";

const { scripted, connectTo, workspaceFor } = fixtures(openInNode);
const failedStep = ({ steps }) => steps.find(({ ok }) => !ok)?.name;

for (const [era, path] of [
  ["legacy", "/mcp"],
  ["modern", "/mcp"],
  ["sse", "/sse"],
]) {
  test(`a wrong path is offered the ${path} of a ${era} server`, async (t) => {
    const server = closing(t, await startScripted({ era, path }));
    for (const typed of ["", "/api"]) {
      const { workspace, id } = await connectTo(t, server.origin + typed);
      const result = await workspace.testConnection(id);
      assertFields(result, { success: false, code: "not_found", hint: new RegExp(server.url) });
      assert.equal(result.details.suggestedUrl, server.url);
    }
  });
}

test("no path is offered when none answers", async (t) => {
  const server = closing(t, await startScripted({ path: "/hidden" }));
  const { workspace, id } = await connectTo(t, `${server.origin}/api`);
  const result = await workspace.testConnection(id);
  assert.deepEqual([result.code, result.details?.suggestedUrl], ["not_found", undefined]);
});

test("without a shared revision both sides are named", async (t) => {
  const future = {
    "*": (exchange) => exchange.error(-32022, "Unsupported", { status: 400, data: { supported: ["2031-01-01"] } }),
  };
  for (const settings of [{ revision: "2031-01-01" }, { script: future }]) {
    const { workspace, id } = await scripted(t, settings);
    const result = await workspace.testConnection(id);
    assertFields(result, { code: "unsupported_version", error: /2031-01-01/ });
    assertFields(result, { error: /2025-11-25/, hint: /./ });
  }
});

test("a pinned revision that the server lacks is named", async (t) => {
  const { workspace, id } = await scripted(t, { record: { protocolVersion: "2026-07-28" } });
  assertFields(await workspace.testConnection(id), { code: "unsupported_version", hint: /protocolVersion/ });
});

test("a missing variable is named beside the 401 that it causes", async (t) => {
  const script = { "*": (exchange) => exchange.send(401, "Bad key") };
  const { workspace, id } = await scripted(t, { script, record: { headers: { Authorization: "Bearer {{API_KEY}}" } } });
  assertFields(await workspace.testConnection(id), { code: "unauthorized", error: /Bad key/, hint: /API_KEY/ });
});

test("the step that failed is named", async (t) => {
  const invalid = await (await workspaceFor(t)).testConnection({ name: "Typo", url: "htp:/broker" });
  assert.equal(failedStep(invalid), "configuration");
  const { workspace, id } = await scripted(t, {
    script: { "tools/list": (exchange) => exchange.error(-32603, "Database down") },
  });
  const result = await workspace.testConnection(id);
  assertFields(result, { success: false, error: /Database down/, negotiatedVersion: "2025-11-25" });
  assert.equal(failedStep(result), "tools");
});
