import type { Server } from "../../types.js";
import { looksRandom, placeholder, scheme, unused, variableName } from "../secrets.js";

const harmlessHeader: RegExp = /^(accept(-\w+)?|content-type|user-agent)$/i;

/** The servers as other clients write them. Any literal that could be a secret becomes a `${VARIABLE}`. */
export function exportServers(servers: readonly Server[]): string {
  const entries = new Map<string, unknown>();
  const taken = new Set<string>();
  for (const server of servers) {
    const hide = (holder: string, value: string): string => {
      const lead = scheme.exec(value)?.[0] ?? "";
      if (/^[\s:]*$/.test(value.slice(lead.length).replaceAll(placeholder, ""))) return value;
      const name = unused(variableName(server.name, holder), "_", taken);
      taken.add(name);
      return `${lead}{{${name}}}`;
    };
    const headers = Object.entries(server.headers ?? {}).map(([name, value]) => [
      name,
      portable(harmlessHeader.test(name) ? value : hide(name, value)),
    ]);
    const { timeout = 30_000, retries, protocolVersion } = server;
    const { clientId, scope, grant } = server.oauth ?? {};
    entries.set(unused(server.name, " ", entries), {
      type: server.transport === "sse" ? "sse" : "http",
      url: portable(hideInUrl(server.url ?? "", hide)),
      description: server.description || undefined,
      headers: headers.length > 0 ? Object.fromEntries(headers) : undefined,
      oauth: clientId || scope ? { clientId, scope, grant } : undefined,
      // Importers take a timeout below 1000 for seconds.
      ...(timeout < 1000
        ? { tool_timeout_sec: timeout / 1000 }
        : { timeout: timeout === 30_000 ? undefined : timeout }),
      retries: retries === 3 ? undefined : retries,
      protocolVersion,
      enabled: server.enabled === false ? false : undefined,
    });
  }
  return `${JSON.stringify({ mcpServers: Object.fromEntries(entries) }, undefined, 2)}\n`;
}

function hideInUrl(url: string, hide: (holder: string, value: string) => string): string {
  const [, origin = "", path = "", query = ""] = /^((?:[^/?#]*\/\/)?[^/?#]*)([^?#]*)([^#]*)/.exec(url) ?? [];
  return (
    origin.replace(/\/\/.*@/, "//") +
    path.replaceAll(/[^/]+/g, (segment) =>
      segment.length >= 24 || looksRandom(segment) ? hide("key", segment) : segment,
    ) +
    query.replaceAll(/([?&])(?:([^=&]*)=)?([^&]*)/g, (_, lead: string, name: string | undefined, value: string) =>
      name === undefined ? lead + hide("key", value) : `${lead}${name}=${hide(name, value)}`,
    )
  );
}

function portable(template: string): string {
  return template.replaceAll(placeholder, (_, name: string) => `\${${name}}`);
}
