/** Watches the next Go instance from outside. Returns the function that reads its vital signs. */
export function watchInstance(t) {
  const instantiate = WebAssembly.instantiate;
  let exports;
  let funcsMade = 0;
  let instances = 0;
  t.mock.method(WebAssembly, "instantiate", async (module, imports) => {
    const call = imports?.gojs?.["syscall/js.valueCall"];
    if (!call) return instantiate(module, imports);
    // js.FuncOf shows as a call of this method, whose name is the second argument on Go's stack.
    imports.gojs["syscall/js.valueCall"] = (stack) => {
      const [start, , length] = new Uint32Array(exports.mem.buffer, stack + 16, 3);
      if (Buffer.from(exports.mem.buffer, start, length).toString() === "_makeFuncWrapper") funcsMade++;
      return call(stack);
    };
    const instance = await instantiate(module, imports);
    exports = instance.exports;
    instances++;
    return instance;
  });
  return () => ({
    instances,
    funcsMade,
    goroutines: exports.goroutines(),
    megabytes: exports.mem.buffer.byteLength / 2 ** 20,
  });
}
