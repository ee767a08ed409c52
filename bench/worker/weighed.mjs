// The built Worker, with a function for the inspector that gives the bytes of Wasm memory still reachable.
// Runs in workerd, with --expose-gc.
export * from "./index.js";
export { default } from "./index.js";

const memories = [];
const { instantiate } = WebAssembly;
WebAssembly.instantiate = async (...args) => {
  const instance = await instantiate(...args);
  memories.push(new WeakRef(instance.exports.mem));
  return instance;
};

globalThis.collectAndWeigh = () => {
  // The second pass frees what the platform's objects held until the first.
  globalThis.gc();
  globalThis.gc();
  return memories.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0);
};
