// @ts-check
// npm runs this before it packs the package or installs it from a git URL. It needs Go and Node 20, but not make.
import { execSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

if (spawnSync("go", ["version"]).error) {
  console.error("Building mcpwasm needs Go 1.26 on PATH: https://go.dev/dl. Its tarball installs without Go.");
  process.exit(1);
}
// `npm pack` in a new clone. Its flags reach this npm through the environment.
if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --include=dev --ignore-scripts --no-dry-run --no-audit --no-fund", { stdio: ["ignore", 2, 2] });
}
await import("./build.mjs");
