import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { listen, root } from "../support/http.mjs";
import { serve } from "./programs.mjs";

/** The port of `make run`, which the README's example names. */
export const readmePort = 8787;
export const readmeOrigin = `http://127.0.0.1:${readmePort}`;

export const authSecret = "the secret of the install tests, long enough";

/** The fenced blocks of a Markdown file. */
export function samplesIn(file) {
  const text = readFileSync(join(root, file), "utf8");
  return [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, code]) => ({ language, code }));
}

export const firstExample = samplesIn("README.md").find(({ language }) => language === "js").code;

/** Risking 1% of 10,000 with a stop 2 below an entry at 50. */
export function assertExampleOutput(output) {
  for (const expected of [/\bposition_size\b/, /\bprice_chart\b/, /units\W+50\b/, /cost\W+2500\b/]) {
    assert.match(output, expected);
  }
}

/** Starts what `make run` starts after building, with a database of its own. */
export async function startMakeRun(port) {
  const probe = await listen(() => {}, port).catch((cause) => {
    throw new Error(`Port ${port} is taken, and the README's example needs it. Is "make run" going?`, { cause });
  });
  await probe.close();
  const state = mkdtempSync(join(tmpdir(), "mcpwasm-run-"));
  const env = { PORT: String(port), STATE_DIR: state, AUTH_SECRET: authSecret };
  const server = await serve(() => [process.execPath, "scripts/run.mjs"], { cwd: root, port, env });
  return { ...server, close: () => server.close().then(() => rmSync(state, { recursive: true, force: true })) };
}
