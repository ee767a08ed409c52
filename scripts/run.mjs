// @ts-check
// Serves the dashboard on PORT and the sample server on the next port, until interrupted.
import { serveSite } from "../e2e/support/http.mjs";
import { startSample } from "../e2e/support/processes.mjs";

const port = Number(process.env.PORT ?? 8787);
const sample = await startSample(port + 1);
const site = await serveSite({
  port,
  folders: { "/": "dist/dashboard" },
  files: { "/config.json": JSON.stringify({ sampleServerUrl: sample.url, allowHosts: ["127.0.0.1"] }) },
});

console.log(`Dashboard:     ${site.origin}\nSample server: ${sample.url}`);
