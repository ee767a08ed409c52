// @ts-check
// Gathers the licences of what the builders put into dist/.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * For packages that are published without their licence's text.
 * @type {Record<string, string>}
 */
const licenceElsewhere = {
  "@cfworker/json-schema": "scripts/licences/cfworker.txt",
  "@lit-labs/ssr-dom-shim": "node_modules/lit/LICENSE",
};

/**
 * Each output's components: their titles, and their licences' texts.
 * @type {Map<string, Map<string, string>>}
 */
const outputs = new Map();

/** @param {import("esbuild").Metafile} metafile */
export function noteNpmPackages(metafile) {
  for (const [outfile, { inputs }] of Object.entries(metafile.outputs)) {
    const paths = Object.keys(inputs);
    for (const folder of new Set(paths.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []))) {
      const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      note(outfile, `${name} ${version}`, folder, licenceElsewhere[name]);
    }
  }
}

/**
 * @param {string} goPackage
 * @param {string} outfile
 * @param {Record<string, string>} target
 */
export function noteGoModules(goPackage, outfile, target) {
  const go = (/** @type {string[]} */ ...args) =>
    execFileSync("go", args, { encoding: "utf8", env: { ...process.env, ...target } })
      .split(/\r?\n/)
      .filter(Boolean);
  // Some distributions move Go's LICENSE out of GOROOT.
  const [version, goroot = ""] = go("env", "GOVERSION", "GOROOT");
  note(outfile, `Go's runtime, standard library and wasm_exec.js, ${version}`, goroot, "scripts/licences/go.txt");
  const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}";
  for (const line of new Set(go("list", "-deps", "-f", format, goPackage))) {
    const [title = "", folder = ""] = line.split("\t");
    note(outfile, title, folder);
  }
}

/**
 * @param {string} outfile
 * @param {string} title
 * @param {string} folder
 * @param {string} [fallback]
 */
function note(outfile, title, folder, fallback) {
  if (!outfile.startsWith("dist/")) return;
  const names = readdirSync(folder).filter((name) => /^(licen[cs]e|copying|notice|patents)\b/i.test(name));
  const files = names.length === 0 && fallback ? [fallback] : names.sort().map((name) => join(folder, name));
  if (files.length === 0) throw new Error(`${title} has no licence file. Name one in scripts/notices.mjs.`);
  const text = files.map((file) => readFileSync(file, "utf8").trim()).join("\n\n");
  outputs.set(outfile, (outputs.get(outfile) ?? new Map()).set(title, text));
}

/** Needs every step to have run in this process. The dashboard is deployed by itself, so it gets a copy. */
export function writeNotices() {
  const components = new Map([...outputs.values()].flatMap((licences) => [...licences]));
  const rule = "=".repeat(80);
  const sections = [...components.keys()]
    .sort()
    .map((title) => `${rule}\n${title}\n${rule}\n\n${components.get(title)}\n`);
  const text = ["mcpwasm's files contain the following software.\n", ...sections].join("\n");
  for (const folder of ["dist", "dist/dashboard"].filter(existsSync)) {
    writeFileSync(join(folder, "THIRD-PARTY-NOTICES.txt"), text);
  }
}
