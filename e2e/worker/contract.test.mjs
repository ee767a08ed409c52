import { describe } from "node:test";
import { workspaceContract } from "../contract/index.mjs";
import { workerSession } from "./support.mjs";

describe("on the Worker", () => {
  const suite = workerSession();
  workspaceContract((options) => suite.worker.open(options), { listens: false });
});
