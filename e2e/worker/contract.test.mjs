import { describe } from "node:test";
import { workspaceContract } from "../contract/index.mjs";
import { useWorker } from "./support.mjs";

describe("on the Worker", () => {
  const suite = useWorker();
  workspaceContract((options) => suite.worker.open(options), { listens: false });
});
