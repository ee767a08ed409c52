import { openLocalWorkspace } from "./core/local.js";
import type { Workspace, WorkspaceOptions } from "./types.js";

export { McpError } from "./core/error.js";
export { popupOAuth } from "./oauth/popup.js";
export type * from "./types.js";

/** Opens a workspace that runs in this page or process. The module is loaded on first use, once. */
export function openWorkspace(options: WorkspaceOptions = {}): Promise<Workspace> {
  // Bundlers recognize exactly this expression, and copy the file.
  return openLocalWorkspace(options, () => new URL("./mcpwasm.wasm", import.meta.url));
}
