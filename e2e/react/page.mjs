// The page's side of the tests, bundled with React's development build, which reports every mismatch.
import { hydrateRoot } from "react-dom/client";
import { app } from "./app.mjs";

let root;

globalThis.hydrate = (container, props) => hydrateRoot(container, app(props));

globalThis.render = (props) => {
  if (root) root.render(app(props));
  else root = hydrate(document.getElementById("root"), props);
};

globalThis.unmount = () => root.unmount();

globalThis.announce = (detail) => dispatchEvent(new CustomEvent("tradinggoose:mcp-tools-changed", { detail }));

/** A workspace that counts its listeners. */
globalThis.openDesk = async (servers, id = "desk") => {
  const { openWorkspace } = await import("/dist/index.js");
  const workspace = await openWorkspace({ id, allowHosts: ["127.0.0.1"], logger: false });
  await workspace.setServers(servers);
  const on = workspace.on.bind(workspace);
  const listeners = new Set();
  workspace.on = (event, listener) => {
    const stop = on(event, listener);
    listeners.add(stop);
    return () => {
      listeners.delete(stop);
      stop();
    };
  };
  return Object.assign(workspace, { listeners });
};
