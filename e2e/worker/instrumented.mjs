// The built Worker with a window on its Go instances, and a way to crash one. Runs in workerd, beside index.js.
import worker from "./index.js";

export * from "./index.js";

const memories = [];
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  memories.push(instance.exports.mem);
  return instance;
};

// syscall/js panics when it is asked for the type of a bigint.
const poisoned = { getReader: () => ({ read: async () => ({ done: 1n }), cancel() {} }) };
const { fetch } = globalThis;
globalThis.fetch = async (...args) => {
  const response = await fetch(...args);
  if (!response.headers.has("x-crash")) return response;
  return { status: 200, headers: response.headers, body: poisoned };
};

export default {
  fetch(request, env) {
    if (!request.url.endsWith("/instances")) return worker.fetch(request, env);
    return Response.json(memories.map(({ buffer }) => buffer.byteLength));
  },
};
