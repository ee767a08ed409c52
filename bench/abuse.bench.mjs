// How long a hostile server can keep one call busy, in Node.
import { abusedArguments, abuses } from "../e2e/soak/abuse.mjs";
import { openInNode } from "../e2e/support/local.mjs";
import { startScripted } from "../e2e/support/scripted.mjs";
import { interleave, printTable, verdict } from "./measure.mjs";

async function endure({ script, error }) {
  const [server, workspace] = await Promise.all([startScripted({ script }), openInNode()]);
  const { id } = await workspace.addServer({ name: "Hostile", url: server.url });
  const started = performance.now();
  const [{ reason }] = await Promise.allSettled([workspace.callTool(id, "echo", abusedArguments)]);
  const ms = performance.now() - started;
  await workspace.close();
  await server.close();
  if (reason?.code !== error) throw new Error(`Wrong result: ${reason ?? "no error"}`);
  return ms;
}

export default async function () {
  const samplers = Object.fromEntries(Object.entries(abuses).map(([name, abuse]) => [name, () => endure(abuse)]));
  const medians = await interleave(samplers, { rounds: 3, warmUp: 1 });
  printTable(
    "Time to refuse or bound (medians)",
    Object.entries(medians).map(([Abuse, ms]) => ({ Abuse, ms, Target: verdict(ms, 2000) })),
  );
}
