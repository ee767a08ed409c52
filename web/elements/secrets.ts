// Finds keys that were pasted into a record as they are.

import type { Server } from "../types.js";

export const placeholder: RegExp = /\{\{\s*([^{}]*?)\s*\}\}/g;

const secretName: RegExp = /auth|key|token|secret|passw|cookie|credential|signature|^sig$/i;
const harmlessHeader: RegExp = /^(accept(-\w+)?|content-type|user-agent)$/i;
const scheme: RegExp = /^\s*((bearer|basic|token|apikey)(\s+|$))?/i;

/** A literal key, with the text around it. */
export interface Key {
  before: string;
  secret: string;
  after: string;
  /** The header or query parameter that holds it. */
  holder: string;
}

export function keyInHeader(name: string, value: string): Key | undefined {
  const before = scheme.exec(value)?.[0] ?? "";
  const secret = value.slice(before.length).trim();
  if (secret.length < 8 || value.includes("{{") || !(secretName.test(name) || looksRandom(secret))) return undefined;
  return { before, secret, after: "", holder: name };
}

export function keyInUrl(url: string): Key | undefined {
  for (const match of url.trim().matchAll(/([?&]([^=&#]*)=|(?<!\/)\/)([^/?&#]+|[^&#]+)/g)) {
    const [, lead = "", holder] = match;
    const start = match.index + lead.length;
    const secret = (holder === undefined ? match[3] : url.trim().slice(start).split(/[&#]/)[0]) ?? "";
    if (secret.length < 8 || secret.includes("{{") || !(secretName.test(holder ?? "") || looksRandom(secret))) continue;
    return {
      before: url.trim().slice(0, start),
      secret,
      after: url.trim().slice(start + secret.length),
      holder: holder ?? "key",
    };
  }
  return undefined;
}

/** A suggested address comes masked. It has the query of the `typed` one, and its keys in the same places of the path. */
export function withKeysOf(typed: string, suggested: string): string {
  const [, address = "", query = ""] = /^([^?]*)(.*)/s.exec(typed.trim()) ?? [];
  const known = address.split("/");
  const segments = suggested.replace(/\?.*/s, "").split("/");
  return segments.map((segment, index) => (segment === "***" ? known[index] : segment)).join("/") + query;
}

function looksRandom(text: string): boolean {
  return /^[\w+/=.~%-]{20,}$/.test(text) && /\d/.test(text) && /[a-z]/i.test(text);
}

export function variableName(...words: string[]): string {
  const name = words
    .join("_")
    .toUpperCase()
    .replaceAll(/[^A-Z0-9]+/g, "_")
    .replaceAll(/^[_\d]+|_$/g, "");
  return name || "KEY";
}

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

export function unused(name: string, separator: string, taken: { has(name: string): boolean }): string {
  let candidate = name;
  for (let count = 2; taken.has(candidate); count++) candidate = `${name}${separator}${count}`;
  return candidate;
}
