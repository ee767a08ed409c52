import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  completable,
  createMcpHandler,
  fromJsonSchema,
  inputRequired,
  McpServer,
  ResourceTemplate,
} from "@modelcontextprotocol/server";
import { z } from "zod";
import { answerCors, listen } from "./http.mjs";
import { textResult } from "./scripted.mjs";

const symbols = ["AAPL", "AMZN", "MSFT"];
const completeSymbol = (typed) => symbols.filter((symbol) => symbol.startsWith(typed));

const orderForm = {
  type: "object",
  properties: { quantity: { type: "integer" }, account: { type: "string", default: "paper" } },
  required: ["quantity"],
};

const routedOrder = {
  type: "object",
  properties: {
    venue: { type: "string", "x-mcp-header": "Venue" },
    lots: { type: "integer", "x-mcp-header": "Lots" },
    options: { type: "object", properties: { dry: { type: "boolean", "x-mcp-header": "Dry" } } },
  },
};

/** A tool that asks one question and returns the answer as JSON. */
const asking = (question) => (context) => {
  const answer = context.mcpReq.inputResponses?.question;
  return answer ? textResult(JSON.stringify(answer)) : inputRequired({ inputRequests: { question } });
};

function createServer(extraTools) {
  const capabilities = { logging: {}, resources: { subscribe: true } };
  const cacheHints = { "tools/list": { ttlMs: 300_000 } };
  const server = new McpServer({ name: "official", version: "2.0.0" }, { capabilities, cacheHints });

  server.registerTool("add", { inputSchema: z.object({ a: z.number(), b: z.number() }) }, ({ a, b }) =>
    textResult(String(a + b)),
  );
  server.registerTool("count", { inputSchema: z.object({ to: z.number() }) }, async ({ to }, { mcpReq }) => {
    for (let progress = 1; progress <= to; progress++) {
      const params = { progressToken: mcpReq._meta.progressToken, progress, total: to };
      await mcpReq.notify({ method: "notifications/progress", params });
    }
    return textResult("counted");
  });
  server.registerTool("log", {}, async ({ mcpReq }) => {
    await mcpReq.log("warning", { margin: "low" }, "risk");
    return textResult("logged");
  });
  server.registerTool("route", { inputSchema: fromJsonSchema(routedOrder) }, (args) =>
    textResult(JSON.stringify(args)),
  );
  server.registerTool("form", {}, asking(inputRequired.elicit({ message: "How many?", requestedSchema: orderForm })));
  server.registerTool(
    "link",
    {},
    asking(inputRequired.elicitUrl({ message: "Link it", url: "https://broker.example/" })),
  );
  for (const name of extraTools) server.registerTool(name, {}, () => textResult(name));

  const contents = (uri, text) => ({ contents: [{ uri: uri.href, text }] });
  server.registerResource("hours", "market://hours", {}, (uri) => contents(uri, "09:30-16:00"));
  const quotes = new ResourceTemplate("market://quote/{symbol}", { complete: { symbol: completeSymbol } });
  server.registerResource("quote", quotes, {}, (uri, { symbol }) => contents(uri, `Quote of ${symbol}`));

  const argsSchema = z.object({ symbol: completable(z.string(), completeSymbol) });
  server.registerPrompt("review", { argsSchema }, ({ symbol }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Review ${symbol}` } }],
  }));
  return server;
}

/** A server on @modelcontextprotocol/server 2.x: 2026-07-28, and the older revisions without sessions. */
export async function startOfficial() {
  const extraTools = [];
  const requests = [];
  const handler = createMcpHandler(() => createServer(extraTools));
  const serve = toNodeHandler(handler);
  const http = await listen((request, response) => {
    if (answerCors(request, response)) return;
    requests.push(request.headers);
    serve(request, response);
  });
  return {
    origin: http.origin,
    url: `${http.origin}/mcp`,
    /** The headers of each request for a 2026-07-28 method. */
    received: (method) => requests.filter((headers) => headers["mcp-method"] === method),
    notify: handler.notify,
    addTool(name) {
      extraTools.push(name);
      handler.notify.toolsChanged();
    },
    async close() {
      await handler.close();
      await http.close();
    },
  };
}
