import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { answerCors, listen } from "./http.mjs";

const modernRevision = "2026-07-28";
const serverInfo = { name: "scripted", version: "1.0.0" };
const capabilities = { tools: { listChanged: true } };

export const tool = (name, fields = {}) => ({ name, inputSchema: { type: "object" }, ...fields });
export const textResult = (text) => ({ content: [{ type: "text", text }] });

/**
 * A small correct server whose every answer can be replaced, for faults. Its tools answer with their arguments as JSON.
 *
 * `script` maps a JSON-RPC method, "GET", "DELETE" or "*" (asked first) to a function of an Exchange, which answers,
 * stays silent or calls `exchange.next()`. `server.script` and `server.tools` may be changed at any time.
 *
 * era: "legacy", "modern" or "sse" (HTTP+SSE). reply: "json" or "sse". cors: false, or the options of `answerCors`.
 */
export async function startScripted(options = {}) {
  const { era = "legacy", reply = "json", path = "/mcp", cors = {}, script = {}, tools = [tool("echo")] } = options;
  const server = {
    era,
    reply,
    path,
    script,
    tools,
    revision: options.revision ?? (era === "sse" ? "2024-11-05" : "2025-11-25"),
    sessions: new Set(),
    /** The exchanges that hold a listening stream open. */
    listeners: new Set(),
    /** Every exchange but preflights, in order. */
    requests: [],
    received: (name) => server.requests.filter((exchange) => exchange.name === name),
    count: (name) => server.received(name).length,
    notify(method, params) {
      for (const listener of server.listeners) listener.notify(method, params);
    },
  };
  const http = await listen(async (request, response) => {
    if (cors && answerCors(request, response, cors)) return;
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const exchange = new Exchange(server, request, response, body);
    server.requests.push(exchange);
    await exchange.next();
  }, options.port);
  return Object.assign(server, http, { url: http.origin + path });
}

class Exchange {
  #server;
  #handlers;

  constructor(server, request, response, body) {
    const message = /^[{[]/.test(body) ? JSON.parse(body) : {};
    const url = new URL(request.url, "http://server");
    this.#server = server;
    this.response = response;
    this.method = request.method;
    this.path = url.pathname;
    this.query = url.searchParams;
    this.headers = request.headers;
    this.body = body;
    this.message = message;
    this.params = message.params ?? {};
    /** The JSON-RPC method, or else the HTTP one. */
    this.name = message.method ?? request.method;
    this.at = performance.now();
    this.closed = false;
    response.on("close", () => {
      this.closed = true;
      server.listeners.delete(this);
    });
    this.#handlers = [server.script["*"], server.script[this.name], () => this.#behave()].filter(Boolean);
  }

  next() {
    return this.#handlers.shift()(this);
  }

  /** Answers with a whole body: text as it is, anything else as JSON. */
  send(status, body = "", headers = {}) {
    const isText = typeof body === "string";
    this.response.writeHead(status, { ...(!isText && { "Content-Type": "application/json" }), ...headers });
    this.response.end(isText ? body : JSON.stringify(body));
  }

  /** Writes raw text to an event stream, opening it first if need be. */
  write(text = "") {
    if (!this.response.headersSent) {
      this.response.writeHead(200, { "Content-Type": "text/event-stream", "Cache-Control": "no-store" }).flushHeaders();
    }
    this.response.write(text);
  }

  event(message) {
    const stream = this.#server.era === "sse" && this.method === "POST" ? this.#sessionStream() : this;
    stream?.write(`event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`);
  }

  notify(method, params = {}) {
    const subscription = { _meta: { "io.modelcontextprotocol/subscriptionId": this.message.id } };
    this.event({ method, params: { ...params, ...(this.name === "subscriptions/listen" && subscription) } });
  }

  progress(progress, fields = {}) {
    this.notify("notifications/progress", { progressToken: this.params._meta?.progressToken, progress, ...fields });
  }

  /** The one-line response that carries `result`. */
  line(result) {
    return JSON.stringify({ jsonrpc: "2.0", id: this.message.id, result });
  }

  result(result) {
    this.#respond({ result: this.#server.era === "modern" ? { resultType: "complete", ...result } : result }, 200);
  }

  error(code, message, { status = 200, data } = {}) {
    this.#respond({ error: { code, message, data } }, status);
  }

  /** Cuts the connection. */
  drop() {
    this.response.socket?.destroy();
  }

  #respond(outcome, status) {
    const message = { jsonrpc: "2.0", id: this.message.id ?? null, ...outcome };
    const { era, reply } = this.#server;
    if (status !== 200 || (era !== "sse" && reply === "json" && !this.response.headersSent)) {
      return this.send(status, message);
    }
    this.event(message);
    if (era === "sse") this.send(202);
    else this.response.end();
  }

  #sessionStream() {
    return [...this.#server.listeners].find((listener) => listener.session === this.query.get("session"));
  }

  #listen() {
    this.write();
    this.#server.listeners.add(this);
  }

  #behave() {
    const { era, path } = this.#server;
    if (era === "sse" && this.path === "/messages") return this.#serveMethod();
    if (this.path !== path) return this.send(404, "Not found");
    if (era === "sse") return this.#serveSse();
    return era === "modern" ? this.#serveModern() : this.#serveLegacy();
  }

  #serveSse() {
    if (this.method !== "GET") return this.send(405);
    this.session = randomUUID();
    this.#listen();
    this.write(`event: endpoint\ndata: /messages?session=${this.session}\n\n`);
  }

  #serveLegacy() {
    const { sessions } = this.#server;
    const session = this.headers["mcp-session-id"];
    if (this.name === "initialize") {
      this.session = randomUUID();
      sessions.add(this.session);
      this.response.setHeader("Mcp-Session-Id", this.session);
      return this.#serveMethod();
    }
    if (!session) return this.error(-32000, "Bad Request: No valid session ID provided", { status: 400 });
    if (!sessions.has(session)) return this.error(-32001, "Session not found", { status: 404 });
    if (this.method === "GET") return this.#listen();
    if (this.method !== "DELETE") return this.#serveMethod();
    sessions.delete(session);
    this.send(200);
  }

  #serveModern() {
    if (this.method !== "POST") return this.send(405);
    const requested = this.params._meta?.["io.modelcontextprotocol/protocolVersion"];
    if (requested !== modernRevision) {
      const data = { supported: [modernRevision], requested };
      return this.error(-32022, "Unsupported protocol version", { status: 400, data });
    }
    if (this.name === "server/discover") {
      const _meta = { "io.modelcontextprotocol/serverInfo": serverInfo };
      return this.result({ supportedVersions: [modernRevision], capabilities, _meta });
    }
    if (this.name !== "subscriptions/listen") return this.#serveMethod();
    this.#listen();
    this.notify("notifications/subscriptions/acknowledged", { notifications: this.params.notifications });
  }

  #serveMethod() {
    const { era, revision, tools } = this.#server;
    if (this.message.id === undefined || !this.message.method) return this.send(202);
    switch (this.name) {
      case "initialize":
        return this.result({ protocolVersion: revision, capabilities, serverInfo });
      case "ping":
        return this.result({});
      case "tools/list":
        return this.result({ tools, ...(era === "modern" && { ttlMs: 300_000, cacheScope: "private" }) });
      case "tools/call":
        return this.result(textResult(JSON.stringify(this.params.arguments ?? {})));
      default:
        return this.error(-32601, "Method not found");
    }
  }
}
