// Serves the Worker and its dashboard on PORT, beside the sample server, until interrupted.
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { startSample } from "../e2e/support/processes.mjs";
import { developmentVars, mintToken } from "./development.mjs";
import { startWorkerd } from "./workerd.mjs";

try {
  const port = Number(process.env.PORT || 8787);
  if (!Number.isInteger(port) || port < 1 || port > 65_535) throw new Error("PORT must be a number from 1 to 65535.");
  const vars = developmentVars();
  // The same port each time keeps a saved record of the sample server working.
  const sample = await startSample(port + 1).catch(() => startSample());

  // The token is in a copy of the dashboard, so that no deployed folder ever holds one.
  const assets = resolve(`.wrangler/dashboard-${port}`);
  const token = await mintToken(vars, "developer", { default: "admin" }, "30d");
  const allowHosts = (vars.ALLOW_HOSTS ?? "").split(",").flatMap((host) => host.trim() || []);
  const config = { sampleUrl: sample.url, allowHosts, shared: { url: "/", id: "default", token } };
  rmSync(assets, { recursive: true, force: true });
  cpSync("dist/dashboard", assets, { recursive: true });
  writeFileSync(`${assets}/config.json`, JSON.stringify(config), { mode: 0o600 });

  const state = resolve(process.env.STATE_DIR || ".wrangler/state/v3");
  const { origin } = await startWorkerd({ vars, port, assets, state });
  console.log(`Dashboard:     ${origin}\nSample server: ${sample.url}`);
} catch (error) {
  console.error(`Cannot run: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
