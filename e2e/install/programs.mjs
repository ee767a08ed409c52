import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { listen } from "../support/http.mjs";
import { until } from "../support/wait.mjs";

const running = new Set();
process.on("exit", () => {
  for (const child of running) stop(child, "SIGKILL");
});
// Without a listener these signals would skip the one above.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/** Each child leads a process group, so that what it started ends with it. */
function stop(child, signal) {
  if (running.has(child)) process.kill(-child.pid, signal);
}

/** Starts a command, whose output so far is kept. */
export function start([program, ...args], { cwd, env }) {
  const quiet = { NEXT_TELEMETRY_DISABLED: "1", WRANGLER_SEND_METRICS: "false", NO_COLOR: "1" };
  const child = spawn(program, args, {
    cwd,
    env: { ...process.env, NODE_TEST_CONTEXT: undefined, CLOUDFLARE_CF_FETCH_ENABLED: "false", ...quiet, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  const started = { child, stdout: "", output: "" };
  if (child.pid) running.add(child);
  child.stdout.setEncoding("utf8").on("data", (text) => {
    started.stdout += text;
    started.output += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    started.output += text;
  });
  started.ended = once(child, "close").finally(() => running.delete(child));
  return started;
}

/** Resolves to the standard output of a command that succeeds. */
export async function run(command, options = {}) {
  const started = start(command, options);
  const [code] = await started.ended;
  if (code !== 0) throw new Error(`${command.join(" ")} failed:\n${started.output}`);
  return started.stdout;
}

export async function freePort() {
  const server = await listen(() => {});
  await server.close();
  return server.port;
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  const connected = await once(socket, "connect").catch(() => false);
  socket.destroy();
  return Boolean(connected);
}

/** Runs the command that `commandFor` gives for a port, and resolves once it listens there. */
export async function serve(commandFor, options = {}) {
  const port = options.port ?? (await freePort());
  const command = commandFor(String(port));
  const started = start(command, options);
  const close = () => {
    stop(started.child, "SIGTERM");
    return started.ended;
  };
  try {
    await until(() => {
      if (!running.has(started.child)) throw new Error("it ended");
      return isListening(port);
    }, 120_000);
  } catch (cause) {
    await close();
    throw new Error(`${command.join(" ")} did not listen:\n${started.output}`, { cause });
  }
  return { origin: `http://127.0.0.1:${port}`, output: () => started.output, close };
}
