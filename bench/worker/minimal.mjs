// The floor for a call through the Worker: JavaScript that forwards it through a Durable Object, and does no more.
// It runs in workerd in place of the entry, under the same wrangler.jsonc.
import { DurableObject } from "cloudflare:workers";

export * from "./index.js";

export class WorkspaceObject extends DurableObject {
  async fetch(request) {
    const init = { method: "POST", headers: request.headers, body: await request.text() };
    // With "?stored" it also keeps a record before the call and after it, as an audit log must.
    const stored = request.url.endsWith("?stored");
    const key = crypto.randomUUID();
    if (stored) this.ctx.storage.kv.put(key, "started");
    const response = await fetch(this.env.TARGET, init);
    const text = await response.text();
    if (stored) this.ctx.storage.kv.put(key, "ok");
    return new Response(text, response);
  }
}

export default { fetch: (request, env) => env.WORKSPACES.getByName("minimal").fetch(request) };
