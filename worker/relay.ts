import { McpError, messageOf } from "../web/core/error.js";
import { authenticate } from "./auth.js";
import type { Env } from "./env.js";
import { boundedBody, httpError, requireId, requireMethod } from "./http.js";

// fetchtransport/relay.go is the other side of this envelope.

const methods: readonly string[] = ["GET", "POST", "DELETE"];
/** Bodies stream through, so they may be as large as a page's own limit. */
const maxBodyBytes: number = 32 << 20;
/** Cookies, the fields of one hop, and those with which a caller could pose as the platform. */
const withheld: RegExp =
  /^(cookie|set-cookie|host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|content-length|(accept|content)-encoding|forwarded|x-real-ip|(x-forwarded|proxy|relay)-.*|cf-(?!access-).*)$/i;

/** Makes one request for a page. A redirect is handed back, so each hop comes through the URL policy again. */
export async function relay(request: Request, env: Env): Promise<Response> {
  const { user, workspaces } = await authenticate(request, env);
  if (Object.keys(workspaces).length === 0) throw httpError(403, "forbidden", "The token names no workspace.");
  requireMethod(request, "POST");
  const target = new URLSearchParams(request.headers.get("relay-request") ?? "");
  const method: string = target.get("method") ?? "";
  const url: string = target.get("url") ?? "";
  if (!methods.includes(method) || !url) {
    throw httpError(400, "invalid_config", "Relay-Request must give an id, a url, and the method GET, POST or DELETE.");
  }
  const id: string = requireId(target.get("id"));
  const headers: Headers = forwardedHeaders(request);
  const body = method === "POST" ? boundedBody(request, maxBodyBytes) : null;

  const refusal: string | undefined = await env.RELAYS.getByName(user).admit(id, method, url);
  if (refusal) throw new McpError(JSON.parse(refusal));

  const response: Response = await fetch(url, {
    method,
    headers,
    body,
    redirect: "manual",
    signal: request.signal,
  }).catch((cause: unknown) => {
    const message = `${new URL(url).origin} could not be reached: ${messageOf(cause).replaceAll(url, "the server")}`;
    throw new McpError({ code: "network", message, status: 502, mayHaveRun: true });
  });
  const fields = new URLSearchParams([...response.headers].filter(([name]) => !withheld.test(name)));
  return new Response(response.body, {
    headers: {
      "content-type": "application/octet-stream",
      "content-disposition": "attachment",
      "relay-status": String(response.status),
      "relay-headers": fields.toString(),
    },
  });
}

/** Only what the envelope names is sent on, never a header of the request to the relay. */
function forwardedHeaders(request: Request): Headers {
  const fields = [...new URLSearchParams(request.headers.get("relay-headers") ?? "")];
  try {
    return new Headers(fields.filter(([name]) => !withheld.test(name.trim())));
  } catch {
    throw httpError(400, "invalid_config", "Relay-Headers holds a field that HTTP cannot carry.");
  }
}
