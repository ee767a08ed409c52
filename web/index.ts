import { openLocalWorkspace } from "./core/local.js";
import { Runtime } from "./core/runtime.js";
import type { Workspace, WorkspaceOptions } from "./types.js";

export { McpError } from "./core/error.js";
export { popupOAuth } from "./oauth/popup.js";
export type * from "./types.js";

// Bundlers recognize exactly this expression, and copy the file.
const shared: Runtime = new Runtime(() => new URL("./mcpwasm.wasm", import.meta.url));

/** Opens a workspace that runs in this page or process. The module is loaded on first use, once. */
export function openWorkspace(options: WorkspaceOptions = {}): Promise<Workspace> {
  return openLocalWorkspace(options, shared);
}
