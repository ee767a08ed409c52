import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { assertFields, closing, failure, textOf } from "../support/fixtures.mjs";
import { deadOrigin, listen } from "../support/http.mjs";
import { chromiumSession, openerIn } from "../support/in-page.mjs";
import { openInNode } from "../support/local.mjs";
import { startScripted } from "../support/scripted.mjs";
import { sleep, until } from "../support/wait.mjs";
import { startProxy, startWorker, workerSession } from "./support.mjs";

async function relay(worker, url, { id = randomUUID(), method = "POST", fields = {}, headers, ...init } = {}) {
  return fetch(`${worker.origin}/relay`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${await worker.token("desk")}`,
      "relay-request": String(new URLSearchParams({ id, method, url })),
      "relay-headers": String(new URLSearchParams(fields)),
      ...headers,
    },
    duplex: "half",
    ...init,
  });
}

/** Yields the head of the relay's reply, and then its body as text. */
async function* framesOf(response) {
  let bytes = Buffer.alloc(0);
  let parse = JSON.parse;
  for await (const chunk of response.body) {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32BE()) {
      const content = bytes.subarray(4, 4 + bytes.readUInt32BE());
      bytes = bytes.subarray(4 + content.length);
      if (content.length === 0) continue;
      yield parse(content);
      parse = String;
    }
  }
}

test("the URL policy holds for the relay, its redirects and the workspace", async (t) => {
  // The Worker's whole network is this function, so nothing is ever sent.
  const fetched = [];
  const outbound = (request) => {
    fetched.push(request.url);
    return new Response(null, { status: 307, headers: { location: "http://10.0.0.1/mcp" } });
  };
  const worker = closing(t, await startWorker({ vars: { ALLOW_HOSTS: "" }, outbound }));
  const [redirected] = await Array.fromAsync(framesOf(await relay(worker, "https://broker.example/mcp")));
  assert.deepEqual(fetched, ["https://broker.example/mcp"]);
  assert.equal(redirected.status, 307);
  const { location } = redirected.headers;

  const workspace = closing(t, await worker.open());
  for (const url of [
    location,
    "http://127.0.0.1/",
    "http://0x7f.1/",
    "http://[::ffff:a00:1]/",
    "http://a.localhost./",
    "https://a.example:22/",
  ]) {
    const response = await relay(worker, url);
    assertFields({ ...(await response.json()), status: response.status }, { status: 403, code: "url_blocked" });
    assertFields(await workspace.testConnection({ name: "Private", url }), { code: "url_blocked" });
  }
  assert.equal(fetched.length, 1);
});

test("the relay knows an id after a restart, and limits a user's rate", async (t) => {
  const server = closing(t, await startScripted());
  const worker = closing(t, await startWorker({ vars: { RATE_LIMIT: "1" } }));
  const send = (id) => relay(worker, server.url, { id, body: "{}" });
  await (await send("first")).arrayBuffer();
  const limited = await send("second");
  assert.deepEqual([limited.status, limited.headers.has("retry-after")], [429, true]);
  await worker.start();
  assertFields(await (await send("first")).json(), { code: "connection_lost", mayHaveRun: true });
  assert.equal(server.requests.length, 1);
});

describe("the relay", () => {
  const suite = workerSession();
  const session = chromiumSession();
  const relayOf = async (origin = suite.worker.origin) => ({
    url: `${origin}/relay`,
    token: await suite.worker.token("desk"),
  });

  test("forwards no cookie or token, and returns nothing that can run", async (t) => {
    let received;
    const target = await listen((request, response) => {
      received = request.headers;
      response
        .writeHead(401, { "Content-Type": "text/html", "Set-Cookie": "a=b", "Mcp-Session-Id": "s" })
        .end("<script>");
    });
    closing(t, target);
    const fields = { Cookie: "inner=1", "X-Key": "k" };
    const response = await relay(suite.worker, target.origin, { fields, headers: { cookie: "outer=1" }, body: "{}" });
    const [head, ...body] = await Array.fromAsync(framesOf(response));
    assertFields(received, {
      "x-key": "k",
      "content-length": "2",
      cookie: undefined,
      authorization: undefined,
      "relay-request": undefined,
    });
    assertFields(Object.fromEntries(response.headers), {
      "content-type": "application/vnd.mcpwasm.relay",
      "content-security-policy": /sandbox/,
      "x-content-type-options": "nosniff",
      "set-cookie": undefined,
    });
    assertFields(head.headers, { "mcp-session-id": "s", "set-cookie": undefined });
    assert.deepEqual([head.status, body.join("")], [401, "<script>"]);
    assert.equal((await relay(suite.worker, target.origin, { method: "PUT" })).status, 400);
    const wrongMethod = await fetch(`${suite.worker.origin}/relay`, {
      headers: { authorization: `Bearer ${await suite.worker.token("desk")}` },
    });
    assert.deepEqual([wrongMethod.status, wrongMethod.headers.get("allow")], [405, "POST"]);
  });

  test("streams both ways", async (t) => {
    const target = closing(t, await listen((request, response) => request.pipe(response)));
    // The body ends only after its start has come back, so a relay that buffered would hang.
    const { readable, writable } = new TransformStream();
    const writer = writable.getWriter();
    writer.write(Buffer.from("first"));
    const frames = framesOf(await relay(suite.worker, target.origin, { body: readable }));
    assert.equal((await frames.next()).value.status, 200);
    assert.equal((await frames.next()).value, "first");
    await writer.close();
    assert.ok((await frames.next()).done);
  });

  test("its refusal is not taken for the server's", async (t) => {
    const server = closing(t, await startScripted());
    const relayed = { url: `${suite.worker.origin}/relay`, token: "a.b.c", mode: "always" };
    const workspace = closing(t, await openInNode({ relay: relayed }));
    assertFields(await workspace.testConnection({ name: "Broker", url: server.url }), {
      code: "forbidden",
      error: /relay/,
    });
    assert.equal(server.requests.length, 0);
  });

  test("a token that expires while a call is on its way leaves it open whether the tool ran", async (t) => {
    const server = closing(t, await startScripted({ era: "modern" }));
    let token = () => suite.worker.token("desk");
    const workspace = closing(
      t,
      await openInNode({ relay: { ...(await relayOf()), token: () => token(), mode: "always" } }),
    );
    const { id } = await workspace.addServer({ name: "Broker", url: server.url });
    await workspace.discoverTools();
    token = async () => sleep(2_100, await suite.worker.token("desk", { expires: "2s" }));
    assertFields(await failure(workspace.callTool(id, "echo")), { code: "forbidden", mayHaveRun: true });
    token = () => suite.worker.token("desk", { expires: 1 });
    assertFields(await failure(workspace.callTool(id, "echo")), { code: "forbidden", mayHaveRun: false });
  });

  test("ten servers without CORS work in two tabs at once, and an abort reaches one", async (t) => {
    const eras = ["legacy", "modern", "sse"];
    const servers = await Promise.all(
      Array.from({ length: 10 }, (_, n) => startScripted({ cors: false, era: eras[n % 3] })),
    );
    for (const server of servers) closing(t, server);
    const context = closing(t, await session.browser.newContext());
    const tabs = await Promise.all(
      [1, 2].map(async (tab) => {
        const page = await context.newPage();
        await page.goto(session.site.origin);
        const workspace = await (await openerIn(page))({ relay: await relayOf() });
        workspace.on("tools", () => {});
        await workspace.setServers(servers.map(({ url }, n) => ({ id: `s${n}`, name: `Server ${n}`, url })));
        assertFields(await workspace.discoverTools(), { failed: [], totalCount: 10 });
        const results = await Promise.all(servers.map((_, n) => workspace.callTool(`s${n}`, "echo", { tab, n })));
        assert.deepEqual(
          results.map(textOf),
          servers.map((_, n) => JSON.stringify({ tab, n })),
        );
        assert.ok((await workspace.listServers()).every(({ relayed }) => relayed));
        return workspace;
      }),
    );
    // The 2026-07-28 revision cancels a call by closing its connection: here before any reply, and amid a silent one.
    for (const begin of [() => {}, (call) => call.progress(1)]) {
      const stop = new AbortController();
      servers[1].script["tools/call"] = (call) => begin(call) ?? setTimeout(() => stop.abort(), 200);
      assertFields(await failure(tabs[0].callTool("s1", "echo", {}, { signal: stop.signal })), { code: "aborted" });
      await until(() => servers[1].received("tools/call").at(-1).closed);
    }
  });

  test("when Chromium resends a POST unseen, neither the relay nor the Worker runs the tool again", async (t) => {
    const server = closing(t, await startScripted({ cors: false }));
    const proxy = closing(t, await startProxy(suite.worker.origin));
    const page = closing(t, await session.newPage());
    const cutFirstCopy = (mark) => {
      const seen = { copies: 0 };
      proxy.cut = (request) =>
        request.includes(mark) && ++seen.copies === 1 && until(() => server.requests.at(-1).body.includes(mark));
      return seen;
    };
    let fetches = 0;
    page.on("request", (request) => {
      if (request.postData()?.includes("order-")) fetches++;
    });

    const local = await (await openerIn(page))({ relay: { ...(await relayOf(proxy.origin)), mode: "always" } });
    const { id } = await local.addServer({ name: "Broker", url: server.url });
    await local.discoverTools();
    const relayed = cutFirstCopy("order-1");
    assertFields(await failure(local.callTool(id, "echo", { order: "order-1" })), { mayHaveRun: true });
    assert.deepEqual([fetches, relayed.copies, server.count("tools/call")], [1, 2, 1]);

    const shared = cutFirstCopy("order-2");
    const options = { url: proxy.origin, id: "desk", token: await suite.worker.token("desk") };
    const result = await page.evaluate(
      async ([options, url]) => {
        const workspace = await (await import("/dist/remote.js")).openRemoteWorkspace(options);
        const { id } = await workspace.addServer({ name: "Broker", url });
        return workspace.callTool(id, "echo", { order: "order-2" });
      },
      [options, server.url],
    );
    assert.match(textOf(result), /order-2/);
    assert.deepEqual([fetches, shared.copies, server.count("tools/call")], [2, 2, 2]);

    const keyed = cutFirstCopy("order-3");
    const reply = await page.evaluate(async ({ url, id, token }) => {
      const headers = { authorization: `Bearer ${token}`, "idempotency-key": "third" };
      const send = async (route, init) => (await fetch(`${url}/api/mcp/${route}?workspaceId=${id}`, init)).json();
      const serverId = (await send("servers", { headers })).data.servers[0].id;
      const body = JSON.stringify({ serverId, toolName: "echo", arguments: { order: "order-3" } });
      return send("tools/execute", { method: "POST", headers, body });
    }, options);
    assert.match(textOf(reply.data.output), /order-3/);
    assert.deepEqual([fetches, keyed.copies, server.count("tools/call")], [3, 2, 3]);
  });
});

test("an outage does not pin a server to a relay that refuses the caller", async (t) => {
  const refusing = closing(t, await listen((_request, response) => response.writeHead(401).end()));
  const workspace = closing(t, await openInNode({ relay: { url: refusing.origin, token: "expired" } }));
  const origin = await deadOrigin();
  const { id } = await workspace.addServer({ name: "Broker", url: `${origin}/mcp`, retries: 0 });
  assertFields(await failure(workspace.callTool(id, "echo")), { code: "network", message: /The relay failed too/ });
  closing(t, await startScripted({ port: Number(new URL(origin).port) }));
  assert.equal(textOf(await workspace.callTool(id, "echo")), "{}");
});
