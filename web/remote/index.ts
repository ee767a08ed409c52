import { abilitiesOf } from "../core/handlers.js";
import { createWorkspace } from "../core/workspace.js";
import type { Handlers, Token, Workspace } from "../types.js";
import { openBackend } from "./backend.js";
import { Client } from "./client.js";

export { McpError } from "../core/error.js";
export type * from "../types.js";

export interface RemoteWorkspaceOptions extends Handlers {
  /** The Worker's address, or a path on this origin that is rewritten to it. */
  url: string;
  id: string;
  /** A function is called for every request, so it should keep a token until that is about to expire. */
  token: Token;
}

/** Opens a workspace that the Worker runs. Loads no WebAssembly. */
export async function openRemoteWorkspace(options: RemoteWorkspaceOptions): Promise<Workspace> {
  const client = new Client(options.url, options.id, options.token);
  return createWorkspace(options.id, await openBackend(client, abilitiesOf(options)), options);
}
