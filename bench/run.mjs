// Usage: node bench/run.mjs [name...]
// Runs each bench/<name>.bench.mjs, whose default export is given a Playwright browser and prints its own figures.
// A wrong result fails the run. A missed target is only marked, since timings depend on the machine.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { launchChromium } from "../e2e/support/browser.mjs";

const suffix = ".bench.mjs";
const all = readdirSync(import.meta.dirname).filter((file) => file.endsWith(suffix));
const chosen = process.argv.length > 2 ? process.argv.slice(2).map((name) => name + suffix) : all;

const browser = await launchChromium();
try {
  console.log(`Chromium ${browser.version()}, Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`);
  for (const file of chosen) await (await import(`./${file}`)).default({ browser });
} finally {
  await browser.close();
}
