// @ts-check
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { relative } from "node:path";
import { run } from "./builders.mjs";

const tsc = "node_modules/typescript/bin/tsc";
const everything = "build/types";

/** Writes dist/types: the declarations that package.json exports, and those that they import. */
export function declarations() {
  for (const folder of [everything, "dist/types"]) rmSync(folder, { recursive: true, force: true });
  run(process.execPath, [tsc, "-p", "tsconfig.json", "--outDir", everything]);

  /** @type {{ exports: Record<string, { types?: string }> }} */
  const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
  const entries = Object.values(exports).flatMap(({ types }) => types?.replace("./dist/types", everything) ?? []);
  const list = [tsc, "--ignoreConfig", "--listFilesOnly", "--module", "nodenext", ...entries];
  for (const file of execFileSync(process.execPath, list, { encoding: "utf8" }).trim().split(/\r?\n/)) {
    const name = relative(everything, file);
    if (!name.startsWith("..")) cpSync(file, `dist/types/${name}`);
  }
}
