import assert from "node:assert/strict";
import { test } from "node:test";
import { closing } from "../support/fixtures.mjs";
import { root } from "../support/http.mjs";
import { freePort, run } from "./programs.mjs";
import { assertExampleOutput, readmePort, samplesIn, startMakeRun } from "./readme.mjs";

const samples = Object.groupBy(samplesIn("README.md"), ({ language }) => language);

test("the README has no sample of a kind that is not run here", () => {
  assert.deepEqual(Object.keys(samples).sort(), ["js", "sh"]);
});

test("the README's scripts run against make run", async (t) => {
  // Another port, so that the tests pass while `make run` is going. `make test-install` changes nothing.
  const port = await freePort();
  closing(t, await startMakeRun(port));
  const outputs = [];
  for (const { code } of samples.js) {
    const script = code.replaceAll(`:${readmePort}`, `:${port}`);
    outputs.push(await run([process.execPath, "--input-type=module", "-e", script], { cwd: root }));
  }
  assertExampleOutput(outputs[0]);
});

test("the README's commands are targets of the Makefile", async () => {
  for (const line of samples.sh.flatMap(({ code }) => code.trim().split("\n"))) {
    const [program, ...args] = line.replace(/#.*/, "").trim().split(/\s+/);
    assert.equal(program, "make", `Nothing here runs "${line}".`);
    // Running them would run this test again.
    await run(["make", "--dry-run", ...args], { cwd: root });
  }
});
