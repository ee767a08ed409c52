import { McpEditor, McpServerList, McpToolPicker, useMcpTools } from "mcpwasm/react";
import { type ReactNode, useState } from "react";
import { ConnectionCheck } from "./connection-check";

/** Studio's list_mcp and editor_mcp widgets, and an Agent block's tool picker. */
export function Widgets(): ReactNode {
  const [serverId, setServerId] = useState<string>();
  const [toolIds, setToolIds] = useState<string[]>([]);
  const { mcpTools } = useMcpTools("studio");
  const chosen = mcpTools.filter((tool) => toolIds.includes(tool.id)).map((tool) => tool.name);

  return (
    <main>
      <McpServerList serverId={serverId} onSelect={(event) => setServerId(event.detail.serverId)} />
      <McpEditor serverId={serverId} onSelect={(event) => setServerId(event.detail.serverId)} />
      <section>
        <p>The agent's tools: {chosen.join(", ") || "none"}</p>
        <McpToolPicker value={toolIds} onChange={(event) => setToolIds(event.detail.value)} />
        <ConnectionCheck />
      </section>
    </main>
  );
}
