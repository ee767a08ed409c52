import assert from "node:assert/strict";
import { test } from "node:test";
import { echoed, fixtures } from "../support/fixtures.mjs";
import { openInNode } from "../support/local.mjs";
import { abusedArguments, abuses } from "./abuse.mjs";

const { scripted } = fixtures(openInNode);

for (const [name, { script, error, warning }] of Object.entries(abuses)) {
  test(`${name} is bounded, and the next call works`, async (t) => {
    const { server, workspace, call } = await scripted(t, { script });
    const calling = call("echo", abusedArguments);
    if (error) await assert.rejects(calling, { code: error });
    else assert.equal((await calling).warnings[0]?.code, warning);

    server.script = {};
    await workspace.discoverTools({ force: true });
    assert.deepEqual(echoed(await call("echo", { next: 1 })), { next: 1 });
  });
}
