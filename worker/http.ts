import { McpError, messageOf } from "../web/core/error.js";
import { type Refusal, unframe } from "../web/remote/wire.js";
import type { ErrorCode, Json } from "../web/types.js";
import { maxMessageBytes } from "./env.js";
import { metered } from "./in-flight.js";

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

/** Refuses a body past `limit`: at once if its length is declared, else while it is read. */
export function boundedBody(request: Request, limit: number): ReadableStream<Uint8Array> | null {
  const tooLarge = (): McpError => httpError(413, "limit_exceeded", `The request's body exceeds ${limit} bytes.`);
  const declared: string | null = request.headers.get("content-length");
  if (Number(declared) > limit) throw tooLarge();
  if (declared !== null || !request.body) return request.body;
  let size: number = 0;
  return request.body.pipeThrough(
    new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, controller): void {
        size += chunk.byteLength;
        if (size > limit) throw tooLarge();
        controller.enqueue(chunk);
      },
    }),
  );
}

export async function readText(request: Request, limit: number = maxMessageBytes): Promise<string> {
  const body: ReadableStream<Uint8Array> | null = boundedBody(request, limit);
  return body ? new Response(metered(body, request.headers)).text() : "";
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
