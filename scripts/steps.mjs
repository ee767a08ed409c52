// @ts-check
import { bundle, goWasm, run } from "./builders.mjs";

/**
 * What `make build` does, in order. `make build ONLY="index wasm"` runs the named steps alone.
 * @type {Record<string, () => unknown>}
 */
export const steps = {
  wasm: () => goWasm(".", "dist/mcpwasm.wasm"),
  index: () => bundle("web/index.ts", "dist/index.js"),

  types: () => run(process.execPath, ["node_modules/typescript/bin/tsc", "-p", "tsconfig.json"]),
};
