// @ts-check
import { copyFile } from "node:fs/promises";
import { bundle, goWasm, run } from "./builders.mjs";

/**
 * What `make build` does, in order. `make build ONLY="index wasm"` runs the named steps alone.
 * @type {Record<string, () => unknown>}
 */
export const steps = {
  wasm: () => goWasm(".", "dist/mcpwasm.wasm"),
  index: () => bundle("web/index.ts", "dist/index.js"),
  config: () => bundle("web/config/index.ts", "dist/config.js"),
  cli: () => bundle("cli/main.ts", "dist/cli.js", { platform: "node", mainFields: ["module", "main"] }),
  async oauth() {
    await bundle("web/oauth/callback.ts", "dist/oauth/callback.js");
    await copyFile("web/oauth/callback.html", "dist/oauth/callback.html");
  },

  types: () => run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.json"]),
};
