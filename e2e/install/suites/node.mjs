import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { root } from "../../support/http.mjs";
import { install, node20, pathWith, tarball } from "../projects.mjs";
import { assertExampleOutput, firstExample } from "../readme.mjs";

async function assertWorks(project) {
  project.write("example.js", firstExample);
  for (const node of [node20(), process.execPath]) assertExampleOutput(await project.run([node, "example.js"]));
  assert.match(await project.run([project.bin("mcpwasm"), "--help"]), /setup/);
  const packages = readdirSync(join(project.folder, "node_modules")).filter((name) => !name.startsWith("."));
  assert.deepEqual(packages, ["mcpwasm"]);
}

export function nodeSuite() {
  test("installs from the tarball with Node 20 and no Go", async () => {
    const project = await install(await tarball(), { PATH: pathWith(node20()) });
    await assertWorks(project);
    const imports = ["", "/config", "/elements", "/remote"].map((entry) => `import "mcpwasm${entry}";`);
    await project.run(["node", "--input-type=module", "-e", imports.join("")]);
  });

  // git sees the last commit, not the working tree.
  test("installs from a git URL with Node 20 and Go", async () => {
    const PATH = [pathWith(node20()), process.env.PATH].join(delimiter);
    await assertWorks(await install(`git+${pathToFileURL(root)}`, { PATH }));
  });
}
