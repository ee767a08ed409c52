"use client";

import { onApprove, onElicit } from "mcpwasm/elements";
import { openRemoteWorkspace, type Workspace } from "mcpwasm/remote";
import type { ReactNode } from "react";
import { token } from "../token";
import { Widgets } from "../widgets";
import { WorkspaceProvider } from "../workspace-provider";

function open(): Promise<Workspace> {
  return openRemoteWorkspace({ url: "/mcp-edge", id: "studio", token, onApprove, onElicit });
}

export default function Shared(): ReactNode {
  return (
    <WorkspaceProvider open={open}>
      <Widgets />
    </WorkspaceProvider>
  );
}
