import { ENDPOINT_PATH } from "../../web/copilot/agents.js";
import { KEYS_PATH, type KeyInfo } from "../../web/copilot/wire.js";
import type { Json } from "../../web/types.js";
import { authenticate, type Identity, memberOf } from "../auth.js";
import type { Env } from "../env.js";
import { httpError, readText, requireId, requireMethod } from "../http.js";
import { composeKey, hashOf, randomSecret, workspaceOfKey } from "./key-text.js";
import { readTerms } from "./keys.js";
import { commandKeys, refuseInJsonRpc } from "./service.js";

export const maxFormBytes: number = 64 << 10;
const maxWorkspacesAtOnce: number = 25;

export async function endpointRoute(request: Request, env: Env, url: URL): Promise<Response> {
  try {
    if (url.pathname.replace(/\/$/, "") !== ENDPOINT_PATH) throw httpError(404, "not_found", "There is no such route.");
    requireMethod(request, "POST");
    const key: string = request.headers.get("authorization")?.match(/^Bearer +(\S+)$/i)?.[1] ?? "";
    const workspaceId: string | undefined = await workspaceOfKey(env, key);
    if (workspaceId === undefined) {
      throw httpError(
        401,
        "unauthorized",
        "The request has no valid key. Get one with `mcpwasm setup`, or in the dashboard.",
      );
    }
    const headers = new Headers(request.headers);
    for (const name of ["authorization", "cookie", "content-length"]) headers.delete(name);
    const init: RequestInit = { method: "POST", headers, body: await readText(request), signal: request.signal };
    return await env.WORKSPACES.getByName(workspaceId).fetch(
      `https://workspace/copilot/mcp?hash=${await hashOf(key)}`,
      init,
    );
  } catch (cause) {
    return refuseInJsonRpc(cause);
  }
}

/** These take a user's token, which a key is not: a key can never make or revoke another. */
export async function keysRoute(request: Request, env: Env, url: URL): Promise<Response> {
  const identity: Identity = await authenticate(request, env);
  const named: string | null = url.searchParams.get("workspaceId");
  const [match, id] = /^(?:\/([^/]+))?\/?$/.exec(url.pathname.slice(KEYS_PATH.length)) ?? [];
  if (match === undefined) throw httpError(404, "not_found", "There is no such route.");
  if (id === undefined && request.method === "POST") return createKey(env, identity, named, await readObject(request));

  requireMethod(request, id === undefined ? "GET" : "DELETE");
  const workspaceIds: string[] = named === null ? Object.keys(identity.workspaces) : [named];
  if (workspaceIds.length > maxWorkspacesAtOnce) {
    throw httpError(
      400,
      "limit_exceeded",
      `The token has more than ${maxWorkspacesAtOnce} workspaces, so give a workspaceId.`,
    );
  }
  const command = id === undefined ? ({ do: "list" } as const) : ({ do: "revoke", id } as const);
  const run = (workspaceId: string): Promise<KeyInfo[]> =>
    commandKeys(env, workspaceId, memberOf(identity, workspaceId), command);
  const keys: KeyInfo[] = (await Promise.all(workspaceIds.map(run))).flat();
  if (id === undefined) return Response.json({ keys });
  if (keys.length === 0) throw httpError(404, "not_found", "You have no such key.");
  return Response.json({ success: true });
}

async function createKey(env: Env, identity: Identity, named: string | null, body: Json): Promise<Response> {
  const workspaceId: string = requireId(named ?? body.workspaceId, "workspaceId");
  const member = memberOf(identity, workspaceId);
  const terms = readTerms(member, body);
  const key: string = await composeKey(env, workspaceId, randomSecret());
  const [info] = await commandKeys(env, workspaceId, member, { do: "add", hash: await hashOf(key), terms });
  return Response.json({ key: { ...info, key } }, { status: 201 });
}

export async function readObject(request: Request): Promise<Json> {
  const text: string = await readText(request, maxFormBytes);
  try {
    const body: unknown = JSON.parse(text);
    if (body instanceof Object && !Array.isArray(body)) return body as Json;
  } catch {
    // Refused below.
  }
  throw httpError(400, "invalid_arguments", "The request's body is not a JSON object.");
}
