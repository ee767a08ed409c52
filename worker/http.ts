import { McpError, messageOf } from "../web/core/error.js";
import { type Refusal, unframe } from "../web/remote/wire.js";
import type { ErrorCode, Json } from "../web/types.js";
import { maxMessageBytes } from "./env.js";
import { MeteredReader } from "./in-flight.js";

export function httpError(status: number, code: ErrorCode, message: string, hint?: string): McpError {
  return new McpError({ code, message, status, ...(hint && { hint }) });
}

/** Answers with a thrown error, in Studio's envelope. */
export function refuse(cause: unknown): Response {
  const { status = 500, name: _, ...fields } = cause instanceof McpError ? cause : unexpected(cause);
  const refusal: Refusal = { ...fields, success: false, error: cause instanceof McpError ? cause.message : internal };
  const headers = new Headers();
  if (status === 401) headers.set("www-authenticate", "Bearer");
  if (fields.retryAfterMs) headers.set("retry-after", String(Math.ceil(fields.retryAfterMs / 1000)));
  return Response.json(refusal, { status, headers });
}

const internal = "The Worker failed or was restarted. Its log has the cause.";

function unexpected(cause: unknown): McpError {
  console.error(JSON.stringify({ type: "failure", message: messageOf(cause) }));
  return new McpError({ code: "internal", message: internal, mayHaveRun: true });
}

export function requireMethod(request: Request, method: string): void {
  if (request.method !== method) throw httpError(405, "http", `This route takes ${method}.`);
}

/** Refuses a body that is declared, or has been found, to be past `limit`. */
export function checkSize(size: number, limit: number): void {
  if (size > limit) throw httpError(413, "limit_exceeded", `The request's body exceeds ${limit} bytes.`);
}

export async function readText({ body, headers }: Request, limit: number = maxMessageBytes): Promise<string> {
  checkSize(Number(headers.get("content-length")), limit);
  if (!body) return "";
  const reader = new MeteredReader(body);
  const decoder = new TextDecoder();
  let text: string = "";
  let size: number = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    size += chunk.value.length;
    if (size > limit) void reader.cancel();
    checkSize(size, limit);
    text += decoder.decode(chunk.value, { stream: true });
  }
  return text + decoder.decode();
}

export function parseFrame(text: string): [head: Json, payload: string] {
  try {
    const [head, payload] = unframe(text);
    if (head instanceof Object) return [head as Json, payload];
  } catch {
    // Refused below.
  }
  throw httpError(400, "protocol", "The body is not what mcpwasm/remote sends.");
}

export function requireId(id: unknown, name: string = "The id"): string {
  if (typeof id === "string" && id.length > 0 && id.length <= 255) return id;
  throw httpError(400, "invalid_arguments", `${name} must have 1 to 255 characters.`);
}
