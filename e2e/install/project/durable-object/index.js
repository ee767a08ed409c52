import { DurableObject } from "cloudflare:workers";
import { openWorkspace } from "mcpwasm";

async function connect(url) {
  const workspace = await openWorkspace({ allowHosts: ["127.0.0.1"] });
  await workspace.addServer({ id: "server", name: "Server", url });
  return workspace;
}

export class Desk extends DurableObject {
  #workspace;

  async example() {
    await import("./example.js");
    return "finished";
  }

  async call({ url, tool, args }) {
    this.#workspace ??= connect(url);
    const workspace = await this.#workspace;
    return workspace.callTool("server", tool, args).catch(({ code, mayHaveRun }) => ({ code, mayHaveRun }));
  }

  async close() {
    await (await this.#workspace).close();
    return "closed";
  }
}

export default {
  async fetch(request, env) {
    const { desk, method, ...input } = await request.json();
    if (desk) return Response.json(await env.DESKS.getByName(desk)[method](input));

    const workspace = await connect(input.url);
    return Response.json(await workspace.callTool("server", input.tool, input.args).finally(() => workspace.close()));
  },
};
