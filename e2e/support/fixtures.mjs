import assert from "node:assert/strict";
import { startScripted } from "./scripted.mjs";

/** Helpers around `open(options)`, which resolves to a new, empty workspace that may reach 127.0.0.1. */
export function fixtures(open) {
  async function workspaceFor(t, options = {}) {
    return closing(t, await open(options));
  }

  /** A workspace with one record of a server that is already running. */
  async function connectTo(t, url, { record, options } = {}) {
    const workspace = await workspaceFor(t, options);
    const { id } = await workspace.addServer({ name: "Broker", url, retries: 0, ...record });
    return {
      workspace,
      id,
      call: (name = "echo", ...rest) => workspace.callTool(id, name, ...rest),
      toolNames: async (discover) => namesOf(await workspace.discoverTools(discover)),
    };
  }

  /** The same, with a scripted server of its own. */
  async function scripted(t, { record, options, ...serverOptions } = {}) {
    const server = await startScripted(serverOptions);
    const connected = await connectTo(t, server.url, { record, options }).finally(() => closing(t, server));
    return { server, ...connected };
  }

  return { workspaceFor, connectTo, scripted };
}

export function closing(t, resource) {
  t.after(() => resource.close());
  return resource;
}

/** The tool names of a discovery in which no server failed. */
export function namesOf({ tools, failed }) {
  assert.deepEqual(failed, []);
  return tools.map((tool) => tool.name);
}

export const textOf = (result) => result.content[0].text;

/** The arguments that a scripted tool received. */
export const echoed = (result) => JSON.parse(textOf(result));

/** An array that fills with the details of one kind of event. */
export function collect(workspace, event) {
  const details = [];
  workspace.on(event, (detail) => details.push(detail));
  return details;
}

export async function failure(promise) {
  return promise.then(
    (value) => assert.fail(`Expected a rejection, got ${JSON.stringify(value)?.slice(0, 300)}`),
    (error) => error,
  );
}

/** Asserts the given fields of an object; a regular expression has to match. */
export function assertFields(actual, expected) {
  for (const [name, value] of Object.entries(expected)) {
    const message = `${name} is not ${value instanceof RegExp ? value : JSON.stringify(value)} in ${JSON.stringify(actual)}`;
    if (value instanceof RegExp) assert.match(actual?.[name] ?? "", value, message);
    else assert.deepEqual(actual?.[name], value, message);
  }
}
