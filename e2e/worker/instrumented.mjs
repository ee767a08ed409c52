// The built Worker with a window on its Go instances, and a way to crash one. Runs in workerd, beside index.js.
import worker from "./index.js";

export * from "./index.js";

const memories = [];
let doomed;
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  const { exports } = instance;
  memories.push(exports.mem);
  const resume = () => {
    if (doomed === exports.mem) throw new WebAssembly.RuntimeError("unreachable");
    exports.resume();
  };
  return Object.defineProperty(instance, "exports", { value: { ...exports, resume } });
};

// After a reply with X-Crash, the newest instance traps when it next runs.
const { fetch } = globalThis;
globalThis.fetch = async (...args) => {
  const response = await fetch(...args);
  if (response.headers.has("x-crash")) doomed = memories.at(-1);
  return response;
};

export default {
  fetch(request, env) {
    if (!request.url.endsWith("/instances")) return worker.fetch(request, env);
    return Response.json(memories.map(({ buffer }) => buffer.byteLength));
  },
};
