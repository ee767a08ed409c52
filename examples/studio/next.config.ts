import type { NextConfig } from "next";

const worker: string = process.env.MCP_WORKER_URL ?? "http://127.0.0.1:8787";

// What Studio's policy allows, less its vendors' hosts. CONNECT_SRC stands for those.
const policy: string[] = [
  "default-src 'self'",
  "script-src 'self' 'unsafe-inline' 'unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "media-src 'self' blob:",
  `connect-src 'self' ${process.env.CONNECT_SRC ?? ""}`,
  "worker-src 'self' blob:",
  "frame-src 'none'",
  "object-src 'none'",
];

const config: NextConfig = {
  reactStrictMode: true,
  headers: async () => [{ source: "/:path*", headers: [{ key: "Content-Security-Policy", value: policy.join("; ") }] }],
  // Only these routes: the Worker's dashboard has no place on this origin.
  rewrites: async () => [
    { source: "/mcp-edge/relay", destination: `${worker}/relay` },
    { source: "/mcp-edge/api/workspaces/:path*", destination: `${worker}/api/workspaces/:path*` },
  ],
};

export default config;
