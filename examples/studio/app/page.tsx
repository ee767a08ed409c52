"use client";

import { openWorkspace, type Workspace } from "mcpwasm";
import { onApprove, onElicit } from "mcpwasm/elements";
import type { ReactNode } from "react";
import { token } from "./token";
import { Widgets } from "./widgets";
import { WorkspaceProvider } from "./workspace-provider";

function open(): Promise<Workspace> {
  return openWorkspace({
    id: "studio",
    storage: "indexeddb",
    // The policy lets this page reach its own origin only, so trying a server directly would be in vain.
    relay: { url: "/mcp-edge/relay", token, mode: "always" },
    // For the sample server. Leave it out in production.
    allowHosts: ["127.0.0.1"],
    onApprove,
    onElicit,
  });
}

export default function InPage(): ReactNode {
  return (
    <WorkspaceProvider open={open}>
      <Widgets />
    </WorkspaceProvider>
  );
}
