// Each @ts-expect-error proves that the name above it is not `any`.
import { McpError, openWorkspace, popupOAuth, type Tool, type Workspace } from "mcpwasm";
import { parseServers } from "mcpwasm/config";
import { openRemoteWorkspace } from "mcpwasm/remote";

const oauth = popupOAuth({ redirectUri: "/oauth/callback.html" });
const workspace: Workspace = await openWorkspace({ oauth });
// @ts-expect-error
await openWorkspace({ storage: "disk" });

export const remote: Workspace = await openRemoteWorkspace({ url: "/", id: "desk", token: async () => "token", oauth });
// @ts-expect-error
await openRemoteWorkspace({ url: "/" });

await workspace.setServers(parseServers("{}").servers);
// @ts-expect-error
parseServers({});

export const tools: readonly Tool[] = (await workspace.discoverTools()).tools;
export const mayRepeat = (error: unknown): boolean => error instanceof McpError && !error.mayHaveRun;
