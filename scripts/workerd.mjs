import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { unstable_getMiniflareWorkerOptions } from "wrangler";

const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs the built Worker under workerd as wrangler.jsonc describes it, on loopback, with no account and no network.
 * @param {object} options
 * @param {Record<string, string>} options.vars All of its settings and secrets.
 * @param {string} options.state The folder of the Durable Objects' databases.
 * @param {number} [options.port]
 * @param {string} [options.assets] Replaces the dashboard's folder.
 * @param {string} [options.main] A file that replaces the entry, and may import it as "./index.js".
 * @param {(line: string) => void} [options.log]
 * @param {number} [options.inspectorPort] For the DevTools protocol; 0 picks a free one.
 * @param {import("miniflare").V4WorkerOptions["outboundService"]} [options.outbound] Stands in for the network.
 */
export async function startWorkerd({
  vars,
  state,
  port = 0,
  assets,
  main,
  log = console.log,
  outbound,
  inspectorPort,
}) {
  const overrides = assets ? { assets: { directory: assets } } : {};
  // Naming a file, even a missing one, keeps wrangler from reading .dev.vars.
  const reading = { overrides, envFiles: ["none"] };
  const { workerOptions } = unstable_getMiniflareWorkerOptions(join(root, "wrangler.jsonc"), undefined, reading);
  const built = join(root, "build/worker");
  /** @type {{ type: "ESModule" | "CompiledWasm", path: string }[]} */
  const modules = [
    { type: "ESModule", path: join(built, "index.js") },
    { type: "CompiledWasm", path: join(built, "worker.wasm") },
  ];
  const runtime = new Miniflare(
    convertV4MiniflareOptions({
      ...workerOptions,
      name: "mcpwasm",
      host: "127.0.0.1",
      port,
      cf: false,
      inspectorPort,
      bindings: vars,
      outboundService: outbound,
      resourcePersistencePath: state,
      modulesRoot: built,
      modulesRules: undefined,
      modules: main
        ? [{ type: "ESModule", path: join(built, "main.js"), contents: readFileSync(main, "utf8") }, ...modules]
        : modules,
      handleStructuredLogs: ({ message }) => log(message),
    }),
  );
  try {
    return { runtime, origin: (await runtime.ready).origin };
  } catch (error) {
    await runtime.dispose().catch(() => {});
    throw error;
  }
}
