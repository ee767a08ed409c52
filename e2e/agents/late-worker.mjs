// The built Worker, whose clock is ten minutes ahead when LATE is set. Runs in workerd, beside index.js.
import worker from "./index.js";

export * from "./index.js";

const { now } = Date;

export default {
  fetch(request, env) {
    if (env.LATE) Date.now = () => now() + 600_000;
    return worker.fetch(request, env);
  },
};
