/**
 * One end of a channel that carries functions, abort signals and errors along with plain data. It runs in Node and in
 * the page. `post` must deliver messages to the other end's `receive`, in order. `call` calls the other end's `main`.
 */
export function channel(post, main) {
  const functions = [main];
  const settlers = [];
  const controllers = [];
  let signals = 0;

  const mapValues = (value, map) => {
    if (Array.isArray(value)) return value.map(map);
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, map(item)]));
  };

  function encode(value) {
    if (typeof value === "function") return { $function: functions.push(value) - 1 };
    if (value instanceof Error) return { $error: encode({ ...value, name: value.name, message: value.message }) };
    if (!(value instanceof AbortSignal)) return mapValues(value, encode);
    const id = ++signals;
    value.addEventListener("abort", () => post({ abort: id }));
    return { $signal: id, aborted: value.aborted };
  }

  function decode(value) {
    if (value?.$function) return caller(value.$function);
    if (value?.$error) return Object.assign(new Error(value.$error.message), decode(value.$error));
    if (!value?.$signal) return mapValues(value, decode);
    controllers[value.$signal] = new AbortController();
    return value.aborted ? AbortSignal.abort() : controllers[value.$signal].signal;
  }

  function caller(target) {
    return (...args) =>
      new Promise((resolve, reject) =>
        post({ target, id: settlers.push({ resolve, reject }) - 1, args: encode(args) }),
      );
  }

  async function receive({ abort, target, id, args, outcome, value }) {
    if (abort) return controllers[abort].abort();
    if (outcome) return settlers[id][outcome](decode(value));
    try {
      post({ id, outcome: "resolve", value: encode(await functions[target](...decode(args))) });
    } catch (error) {
      post({ id, outcome: "reject", value: encode(error) });
    }
  }

  return { receive, call: caller(0) };
}
