import { APPROVAL_PAGE_PATH, KEYS_PATH } from "../web/copilot/wire.js";
import { approvalPage } from "./copilot/approval-page.js";
import { approvalRoute } from "./copilot/approval-routes.js";
import { endpointRoute } from "./copilot/endpoint-route.js";
import { keysRoute } from "./copilot/key-routes.js";
import type { Env } from "./env.js";
import { relay } from "./relay.js";
import { remoteRoute, studioRoute } from "./workspace-routes.js";

/** A route refuses by throwing an McpError that has a status. */
export type Route = (request: Request, env: Env, url: URL) => Response | Promise<Response>;

/** By the start of the path. Static assets are served before any of these. */
export const routes: [prefix: string, route: Route][] = [
  ["/api/workspaces/", remoteRoute],
  ["/api/mcp/", studioRoute],
  ["/api/copilot/", endpointRoute],
  ["/api/auth/mcp/", approvalRoute],
  [KEYS_PATH, keysRoute],
  [APPROVAL_PAGE_PATH, approvalPage],
  ["/relay", relay],
  ["/config.json", (_request, _env, url) => Response.json({ shared: { url: url.origin, id: "default" } })],
];
