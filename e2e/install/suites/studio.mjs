import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { finders } from "../../editor/support.mjs";
import { closing } from "../../support/fixtures.mjs";
import { startScripted, textResult, tool } from "../../support/scripted.mjs";
import { until } from "../../support/wait.mjs";
import { withChromium } from "../pages.mjs";
import { serve } from "../programs.mjs";
import { install, node20, pathWith, tarball } from "../projects.mjs";
import { assertExampleOutput, authSecret, firstExample, readmeOrigin } from "../readme.mjs";

// Routes that run the README's example in a page and on the server.
const additions = {
  "app/readme/example.js": firstExample,
  "app/readme/page.jsx": `"use client";
    import { useEffect } from "react";
    export default function Page() {
      useEffect(() => void import("./example.js").then(() => console.log("finished")), []);
    }`,
  "app/readme/server/route.js": `export async function POST() {
      await import("../example.js");
      return new Response("finished");
    }`,
};

export function studioSuite() {
  const { open, outputOf } = withChromium();
  // The example calls its server directly, so the policy has to list that one.
  const env = { AUTH_SECRET: authSecret, CONNECT_SRC: readmeOrigin };
  let project;
  before(async () => {
    env.PATH = pathWith(node20());
    project = await install(await tarball(), { template: "examples/studio", PATH: env.PATH });
    for (const [name, text] of Object.entries(additions)) project.write(name, text);
  });

  for (const script of ["dev", "start"]) {
    describe(`next ${script}`, () => {
      let next;
      before(async () => {
        if (script === "start") await project.run(["npm", "run", "build"], env);
        next = await serve((port) => ["npm", "run", script, "--", "--port", port], { cwd: project.folder, env });
      });
      after(() => next?.close());

      test("runs the README's example in a page", async (t) => {
        assertExampleOutput(await outputOf(t, `${next.origin}/readme`));
      });

      test("runs it in a route handler", async () => {
        const response = await fetch(`${next.origin}/readme/server`, { method: "POST" });
        assert.equal(await response.text(), "finished", next.output());
        await until(() => next.output().includes("cost"));
        assertExampleOutput(next.output());
      });

      for (const path of ["/", "/shared"]) {
        test(`${path} is rendered on the server`, async () => {
          const html = await (await fetch(next.origin + path)).text();
          assert.match(html, /<mcp-server-list><\/mcp-server-list><mcp-editor>.*<mcp-tool-picker>/);
        });

        test(`${path} adds a server without CORS, and picks and runs its tool`, async (t) => {
          const { page, errors } = await open(t, next.origin + path);
          const server = await useServerWithoutCors(t, page, `quote_${script}`);
          // React reports a hydration mismatch here, and the browser a breach of the policy.
          assert.deepEqual(errors, []);
          assert.equal(await violationOf(page, server.url), "connect-src");
        });
      }
    });
  }
}

/** The shared workspace outlasts a test, so each gives its own `name`. */
async function useServerWithoutCors(t, page, name) {
  const script = { "tools/call": (exchange) => exchange.progress(1, { total: 2 }) };
  const server = closing(t, await startScripted({ cors: false, tools: [tool(name)], script }));
  const ui = finders(page);

  await ui.press("Add server");
  await ui.field("Name", ui.editor).fill(name);
  await ui.field("URL", ui.editor).fill(server.url);
  await ui.press("Test connection");
  await ui.sees("The connection works");
  await ui.press("Save");

  await page.locator("mcp-tool-picker").getByRole("option", { name }).click();
  await ui.sees(`The agent's tools: ${name}`);

  await ui.field("A URL to check").fill(server.url);
  await ui.press("Check");
  await ui.sees("Tools found: 1");

  // The result is held back until the progress shows, which it would not if Next buffered the reply.
  await ui.tab("Tools");
  await ui.pick(name);
  await ui.press("Run");
  await ui.sees("1 / 2");
  server.received("tools/call")[0].result(textResult("187.25 USD"));
  await ui.sees("187.25 USD");
  assert.equal(server.count("tools/call"), 1);

  await page.reload();
  await ui.sees("1 tool", ui.row(name));
  return server;
}

/** The directive that stops the page from fetching `url` itself. */
function violationOf(page, url) {
  return page.evaluate(
    (url) =>
      new Promise((resolve) => {
        addEventListener("securitypolicyviolation", (event) => resolve(event.violatedDirective));
        fetch(url, { mode: "no-cors" }).then(() => resolve("none"), console.debug);
      }),
    url,
  );
}
