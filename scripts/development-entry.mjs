// The entry under `make run`: the built Worker, the sample server and a signed-in dashboard on one port.
// It runs in workerd, beside index.js, and is no part of any build.
import worker from "./index.js";

export * from "./index.js";

const loopbackNames = ["127.0.0.1", "localhost"];

export default {
  /**
   * @param {Request} request
   * @param {{ SAMPLE_ORIGIN: string, DASHBOARD_CONFIG: string }} env
   */
  fetch(request, env) {
    const { hostname, pathname, search } = new URL(request.url);
    if (pathname === "/mcp" || pathname === "/sse") {
      return fetch(env.SAMPLE_ORIGIN + pathname + search, request);
    }
    // Any site can point a name of its own at this machine, so other names get no token.
    if (pathname === "/config.json" && loopbackNames.includes(hostname)) {
      return Response.json(JSON.parse(env.DASHBOARD_CONFIG), { headers: { "cache-control": "no-store" } });
    }
    return worker.fetch(request, env);
  },
};
