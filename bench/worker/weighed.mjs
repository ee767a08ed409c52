// The built Worker, which says at /wasm-bytes how much Wasm memory is still reachable. Runs in workerd, with --expose-gc.
import worker from "./index.js";

export * from "./index.js";

const memories = [];
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  memories.push(new WeakRef(instance.exports.mem));
  return instance;
};

export default {
  fetch(request, env) {
    if (!request.url.endsWith("/wasm-bytes")) return worker.fetch(request, env);
    globalThis.gc();
    return Response.json(memories.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0));
  },
};
