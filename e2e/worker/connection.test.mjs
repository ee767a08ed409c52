import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { openRemoteWorkspace } from "../../dist/remote.js";
import { assertFields, closing, collect, failure, textOf } from "../support/fixtures.mjs";
import { deadOrigin, serveSite } from "../support/http.mjs";
import { startScripted, textResult } from "../support/scripted.mjs";
import { sleep, until } from "../support/wait.mjs";
import { startProxy, workerSession } from "./support.mjs";

describe("the connection to the Worker", { concurrency: 5 }, () => {
  const suite = workerSession();

  async function behindProxy(t, handlers) {
    const server = closing(t, await startScripted());
    const proxy = await startProxy(suite.worker.origin);
    const workspace = closing(t, await suite.worker.open({ url: proxy.origin, ...handlers }));
    closing(t, proxy);
    const { id } = await workspace.addServer({ name: "Broker", url: server.url });
    return { server, proxy, workspace, id };
  }

  test("a question whose caller has gone is given up", async (t) => {
    const approvals = [];
    const onApprove = () => new Promise((resolve) => approvals.push(resolve));
    const { server, proxy, workspace, id } = await behindProxy(t, { onApprove });
    await workspace.setPolicy(id, { default: "ask" });
    const audit = collect(closing(t, await suite.worker.open({ id: workspace.id })), "audit");
    const calling = failure(workspace.callTool(id, "echo"));
    await until(() => approvals.length);
    proxy.refuse = () => true;
    proxy.dropAll();
    assertFields(await calling, { code: "network", mayHaveRun: true });
    await until(() => audit.some(({ code }) => code === "aborted"), 60_000);
    assert.equal(server.count("tools/call"), 0);
  });

  test("a wrong address or token is explained", async (t) => {
    const site = closing(t, await serveSite());
    for (const [options, expected] of [
      [{ url: await deadOrigin() }, { code: "network", hint: /ALLOWED_ORIGINS/ }],
      [{ url: site.origin }, { code: "http", message: /not as an mcpwasm Worker/ }],
      [{ url: "worker.example" }, { code: "invalid_config" }],
      [{ id: ".." }, { code: "invalid_config" }],
      [{ token: "Bearer a.b.c" }, { code: "unauthorized", message: /no "Bearer"/ }],
      [{ token: () => Promise.reject(new Error("signed out")) }, { code: "unauthorized", message: /signed out/ }],
    ]) {
      const opening = openRemoteWorkspace({ url: suite.worker.origin, id: "desk", token: "a.b.c", ...options });
      assertFields(await failure(opening), expected);
    }
  });

  test("a call rejoins after a drop, during its question and during its progress", async (t) => {
    const approvals = [];
    const onApprove = () => new Promise((resolve) => approvals.push(resolve));
    const { server, proxy, workspace, id } = await behindProxy(t, { onApprove });
    await workspace.setPolicy(id, { default: "ask" });
    server.script["tools/call"] = (call) => call.progress(1);
    const progress = [];
    const calling = workspace.callTool(id, "echo", {}, { onProgress: (step) => progress.push(step) });
    await until(() => approvals.length);
    proxy.dropAll();
    approvals[0](true);
    const call = await until(() => server.received("tools/call")[0]);
    await until(() => call.progress(2) ?? progress.length);
    proxy.dropAll();
    call.result(textResult("filled"));
    assert.equal(textOf(await calling), "filled");
    assert.deepEqual([server.count("tools/call"), approvals.length], [1, 1]);
  });

  test("a watched resource reports its changes, also after a drop", async (t) => {
    const { server, proxy, workspace, id } = await behindProxy(t);
    const uri = "market://hours";
    let text = "closed";
    server.script["resources/read"] = (read) => read.result({ contents: [{ uri, text }] });
    const updates = [];
    const stop = await workspace.watchResource(id, uri, (update) => updates.push(update.uri));
    let rejoined = false;
    proxy.refuse = (request) => {
      rejoined ||= request.includes("watchResource");
    };
    proxy.dropAll();
    await until(() => rejoined);
    text = "open";
    assert.equal(await until(() => updates[0]), uri);
    stop();
  });

  test("a cancellation that overtakes its call stops it, and only for the same user", async (t) => {
    const { server, workspace, id } = await behindProxy(t);
    const post = async (route, user, body) => {
      const headers = { authorization: `Bearer ${await suite.worker.token(workspace.id, { user })}` };
      const url = `${suite.worker.origin}/api/workspaces/${workspace.id}/${route}`;
      return (await fetch(url, { method: "POST", headers, body })).text();
    };
    const invoke = `{"id":"1","operation":"callTool"}\t${JSON.stringify({ serverId: id, name: "echo" })}\n`;
    await post("cancel", "ada", '{"id":"1"}\t\n');
    assert.match(await post("invoke", "ada", invoke), /"code":"aborted"/);
    assert.equal(server.count("tools/call"), 0);
    assert.match(await post("invoke", "bob", invoke), /"type":"result"/);
  });

  for (const way of ["a WebSocket", "polling"]) {
    test(`events come over ${way}, and resynchronize after a drop`, async (t) => {
      const { proxy, workspace, id } = await behindProxy(t);
      const other = closing(t, await suite.worker.open({ id: workspace.id, user: "bob" }));
      let polled = false;
      const usually = (request) => {
        polled ||= request.includes("/poll HTTP");
        return way === "polling" && request.includes("/events HTTP");
      };
      proxy.refuse = usually;
      const events = collect(workspace, "servers");
      await workspace.listServers();
      await other.updateServer(id, { name: "Renamed" });
      await until(() => events.some(({ serverId }) => serverId === id));
      assert.equal(polled, way === "polling");

      let refused = 0;
      proxy.refuse = () => ++refused;
      proxy.dropAll();
      await until(() => refused);
      events.length = 0;
      proxy.refuse = usually;
      await until(() => events.some(({ serverId }) => serverId === undefined));
    });
  }

  test("a token that expires while a call is on its way leaves it open whether the tool ran", async (t) => {
    const { workspace, id } = await behindProxy(t);
    let token = () => suite.worker.token(workspace.id);
    const options = { url: suite.worker.origin, id: workspace.id, token: () => token() };
    const late = closing(t, await openRemoteWorkspace(options));
    token = () => suite.worker.token(workspace.id, { expires: 1 });
    assertFields(await failure(late.callTool(id, "echo")), { code: "unauthorized", mayHaveRun: false });
    token = async () => sleep(2_100, await suite.worker.token(workspace.id, { expires: "2s" }));
    assertFields(await failure(late.callTool(id, "echo")), { code: "unauthorized", mayHaveRun: true });
  });

  test("events stop when the token expires", async (t) => {
    const other = closing(t, await suite.worker.open());
    await other.listServers();
    const expires = Math.ceil(Date.now() / 1000) + 10;
    const token = await suite.worker.token(other.id, { user: "bob", expires });
    const leaver = closing(t, await openRemoteWorkspace({ url: suite.worker.origin, id: other.id, token }));
    const [heard, control] = [collect(leaver, "servers"), collect(other, "servers")];
    await leaver.addServer({ name: "Early", enabled: false });
    await until(() => heard.length);
    await sleep(expires * 1000 - Date.now() + 100);
    const { id } = await other.addServer({ name: "Late", enabled: false });
    await until(() => control.some(({ serverId }) => serverId === id));
    assertFields(await failure(leaver.listServers()), { code: "unauthorized" });
    assert.ok(!heard.some(({ serverId }) => serverId === id));
  });
});
