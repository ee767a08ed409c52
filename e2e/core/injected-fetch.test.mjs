// Nothing here touches the network: each workspace gets a fetch that only records, and answers from memory.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertFields, fixtures, textOf } from "../support/fixtures.mjs";
import { openInNode } from "../support/local.mjs";
import { textResult, tool } from "../support/scripted.mjs";

const { workspaceFor } = fixtures(openInNode);

async function recording(t, { answer = () => new Response(null, { status: 500 }), allowHosts = [] } = {}) {
  const fetched = [];
  const fetch = async (url, init) => {
    fetched.push({ url: String(url), redirect: init.redirect });
    return answer(String(url), init);
  };
  const workspace = await workspaceFor(t, { fetch, allowHosts });
  return { workspace, fetched, check: (url) => workspace.testConnection({ name: "Checked", url }) };
}

const internalHosts = `localhost LOCALHOST localhost. app.localhost metadata.google.internal metadata.google.internal.
  metadata.gce.internal metadata.azure.com instance-data.ec2.internal consul etcd
  127.0.0.1 127.1 127.0.0.1. 2130706433 0x7f000001 0x7f.1 0177.0.0.1 0 0.0.0.0 %31%32%37.0.0.1 ①②⑦.0.0.1 127。0。0。1 ｌｏｃａｌｈｏｓｔ
  10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.169.254 0xa9fea9fe
  [::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [fc00::1] [fd00:ec2::254] [fe80::1]`.split(/\s+/);
const servicePorts = [22, 23, 25, 53, 110, 143, 993, 995, 1433, 1521, 3306, 5432, 6379, 9200, 27017];

test("internal hosts in every spelling, and service ports, are refused", async (t) => {
  const { workspace, fetched, check } = await recording(t);
  for (const url of [
    ...internalHosts.map((host) => `http://${host}/mcp`),
    ...servicePorts.map((port) => `https://broker.example:${port}/mcp`),
    "http://127.0.0.1\\@broker.example/",
    "http://broker.example:443/",
    "https://broker.example:80/",
  ]) {
    assertFields({ url, ...(await check(url)) }, { code: "url_blocked", hint: /./ });
    await assert.rejects(workspace.addServer({ name: "Saved", url }), { code: "url_blocked" }, url);
  }
  for (const url of ["file:///etc/hosts", "ftp://broker.example/", "javascript:1", "ws://broker.example/"]) {
    assertFields(await check(url), { code: /^(url_blocked|invalid_config)$/, hint: /http/ });
  }
  assert.deepEqual(fetched, []);
});

test("their public neighbours are fetched, with redirects left to us", async (t) => {
  const { fetched, check } = await recording(t);
  for (const host of [
    "172.32.0.1",
    "172.15.255.255",
    "11.0.0.1",
    "[2606:4700::1]",
    "localhost.example",
    "broker.example:8443",
  ]) {
    await check(`https://${host}/mcp`);
    assert.deepEqual(fetched.splice(0)[0], { url: `https://${host}/mcp`, redirect: "manual" });
  }
});

test("allowHosts exempts a host, or one port of it, and no more", async (t) => {
  const { check } = await recording(t, { allowHosts: ["localhost:3001", "10.0.0.5"] });
  const blocked = async (host) => (await check(`http://${host}/mcp`)).code === "url_blocked";
  for (const host of ["localhost:3001", "10.0.0.5", "10.0.0.5:8080"]) assert.equal(await blocked(host), false, host);
  for (const host of ["localhost:3002", "app.localhost:3001", "10.0.0.50"])
    assert.equal(await blocked(host), true, host);
});

test("the URL is checked after its variables expand", async (t) => {
  const { workspace, fetched } = await recording(t);
  const { id } = await workspace.addServer({ name: "Templated", url: "http://{{HOST}}/mcp" });
  await workspace.setVariable("workspace", "HOST", "10.0.0.5");
  assertFields(await workspace.testConnection(id), { code: "url_blocked" });
  assertFields((await workspace.discoverTools()).failed[0], { code: "url_blocked" });
  await assert.rejects(workspace.callTool(id, "echo"), { code: "url_blocked", mayHaveRun: false });
  assert.deepEqual(fetched, []);
});

test("a relay token that is not text is reported, and nothing is sent", async (t) => {
  const fetch = t.mock.fn(async () => new Response(null, { status: 500 }));
  const relay = { url: "https://relay.example/relay", mode: "always", token: async () => undefined };
  const workspace = await workspaceFor(t, { fetch, relay });
  const tested = await workspace.testConnection({ name: "Relayed", url: "https://broker.example/mcp" });
  assertFields(tested, { code: "forbidden", error: "The relay's token could not be obtained: it is not text" });
  assert.equal(fetch.mock.callCount(), 0);
});

for (const location of ["http://10.0.0.5/mcp", "http://broker.example/mcp", "https://other.example/mcp"]) {
  test(`a redirect from https://broker.example to ${location} is explained and not followed`, async (t) => {
    const { fetched, check } = await recording(t, {
      answer: () => new Response(null, { status: 307, headers: { location } }),
    });
    assertFields(await check("https://broker.example/mcp"), { success: false, error: /redirects/ });
    assert.deepEqual(new Set(fetched.map(({ url }) => new URL(url).origin)), new Set(["https://broker.example"]));
  });
}

for (const lineEnd of ["\n", "\r\n", "\r"]) {
  test(`a stream with ${JSON.stringify(lineEnd)} gives the same events when split at any byte`, async (t) => {
    const results = {
      "server/discover": { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
      "tools/list": { tools: [tool("echo")] },
      "tools/call": textResult("价格 📈"),
    };
    let [split, length] = [0, 1];
    const answer = (_, init) => {
      const { id, method, params } = JSON.parse(init.body);
      const progress = {
        method: "notifications/progress",
        params: { progressToken: params._meta.progressToken, progress: 1 },
      };
      const events = [progress, { id, result: results[method] }].map((message) =>
        JSON.stringify({ jsonrpc: "2.0", ...message }),
      );
      const bytes = new TextEncoder().encode(events.map((data) => `data: ${data}${lineEnd}${lineEnd}`).join(""));
      length = bytes.length;
      const body = ReadableStream.from([bytes.slice(0, split), bytes.slice(split)]);
      return new Response(body, { headers: { "Content-Type": "text/event-stream" } });
    };
    const { workspace } = await recording(t, { answer });
    const { id } = await workspace.addServer({ name: "Split", url: "https://broker.example/mcp" });
    for (; split <= length; split++) {
      let steps = 0;
      const result = await workspace.callTool(id, "echo", {}, { onProgress: () => steps++ });
      assert.deepEqual([textOf(result), steps], ["价格 📈", 1], `split at ${split}`);
    }
  });
}
