// Rendered to a string in Node, and hydrated in Chromium.
import {
  McpEditor,
  McpProvider,
  McpServerList,
  McpToolPicker,
  McpVariables,
  useMcpServerTest,
  useMcpTools,
} from "mcpwasm/react";
import { createElement as h, StrictMode, useEffect, useState } from "react";

/** Shows what the hooks return, and hands it to the test. */
function Hooks({ workspaceId }) {
  const tools = useMcpTools(workspaceId);
  const test = useMcpServerTest();
  useEffect(() => {
    globalThis.hooks = { ...tools, ...test };
  });
  const items = tools.mcpTools.map(({ id, name, icon }) => h("li", { key: id }, h(icon, { className: "icon" }), name));
  return h(
    "section",
    null,
    h("p", { id: "tools" }, tools.isLoading ? "loading" : (tools.error ?? "loaded")),
    h("ul", { id: "names" }, items),
    h("p", { id: "test" }, test.isTestingConnection ? "testing" : (test.testResult?.message ?? "untested")),
  );
}

function Widgets({ readonly }) {
  const [serverId, setServerId] = useState();
  const [value, setValue] = useState(["search"]);
  const [events, setEvents] = useState(0);
  const counted = (handle) => (event) => {
    setEvents((count) => count + 1);
    handle(event.detail);
  };
  const onSelect = counted((detail) => setServerId(detail.serverId));
  const onChange = counted((detail) => setValue(detail.value));
  return h(
    "main",
    null,
    h(McpServerList, { className: "list", serverId, readonly, onSelect }),
    h(McpEditor, { serverId, readonly, onSelect }),
    h(McpVariables),
    h(McpToolPicker, { value, builtins: [{ id: "search", name: "Search" }], onChange }),
    h("p", { id: "chosen" }, `${events} events: ${serverId}; ${value}`),
  );
}

export function app({ workspace, workspaceId = "desk", readonly }) {
  const children = [h(Hooks, { workspaceId }), h(Widgets, { readonly })];
  return h(StrictMode, null, h(McpProvider, { workspace }, ...children));
}
