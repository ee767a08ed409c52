import { randomUUID } from "node:crypto";
import { openWorkspace } from "../../dist/index.js";

/** A new workspace of the built package, in this process. */
export function openInNode(options) {
  return openWorkspace({ id: randomUUID(), allowHosts: ["127.0.0.1"], logger: false, ...options });
}
