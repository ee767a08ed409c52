// @ts-check
// Usage: node scripts/build.mjs [step...]
import { rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { writeNotices } from "./notices.mjs";
import { steps } from "./steps.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const chosen = process.argv.slice(2);
if (chosen.length === 0) rmSync("dist", { recursive: true, force: true });

for (const name of chosen.length > 0 ? chosen : Object.keys(steps)) {
  try {
    const step = steps[name];
    if (!step) throw new Error(`the steps are ${Object.keys(steps).join(", ")}`);
    await step();
  } catch (error) {
    console.error(`Cannot build "${name}": ${error instanceof Error ? error.message : error}`);
    process.exit(1);
  }
}
if (chosen.length === 0) writeNotices();
