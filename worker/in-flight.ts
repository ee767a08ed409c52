// Bounds the large bodies that one isolate, and so all the objects in it, holds at a time.
import { hasGrown } from "./growth.js";

/** A body up to this size is neither counted nor held up. */
const smallBytes: number = 64 << 10;
const budgetBytes: number = 4 << 20;
/** A share that makes no progress for this long stops counting: its peer has stalled, or its object was reset. */
const staleMs: number = 10_000;
const deliveryMs: number = 60_000;

interface Share {
  bytes: number;
  outgoing: boolean;
  touched: number;
  /** Of the instance that reads it. */
  memory?: WebAssembly.Memory | undefined;
}

/** Oldest first. */
const shares = new Set<Share>();

/**
 * Past the budget one reader goes on, and only while replies are being collected. It is the oldest, but an instance
 * that has grown already comes first, so that few grow at once.
 */
function mayRead(share: Share): boolean {
  share.touched = Date.now();
  shares.add(share);
  let total: number = 0;
  let outgoing: number = 0;
  const readers: Share[] = [];
  for (const other of shares) {
    if (share.touched - other.touched > staleMs) {
      shares.delete(other);
      continue;
    }
    total += other.bytes;
    if (other.outgoing) outgoing += other.bytes;
    else readers.push(other);
  }
  const leader: Share | undefined = readers.find(({ memory }) => memory && hasGrown(memory)) ?? readers[0];
  return total <= budgetBytes || (share === leader && outgoing <= budgetBytes);
}

/** Reads `body` only as fast as the budget allows. The rest waits at the sender. */
export function metered(
  body: ReadableStream<Uint8Array>,
  headers: Headers,
  memory?: WebAssembly.Memory,
): ReadableStream<Uint8Array> {
  if (Number(headers.get("content-length") ?? Number.NaN) <= smallBytes) return body;
  const events: boolean = headers.get("content-type")?.startsWith("text/event-stream") ?? false;
  const reader: ReadableStreamDefaultReader<Uint8Array> = body.getReader();
  const share: Share = { bytes: 0, outgoing: false, touched: 0, memory };
  const release = (): void => {
    share.bytes = 0;
    shares.delete(share);
  };
  return new ReadableStream<Uint8Array>(
    {
      async pull(controller): Promise<void> {
        // Polling, because a Promise must not be settled from another object's context.
        while (share.bytes > smallBytes && !mayRead(share)) await scheduler.wait(5);
        const { done, value } = await reader.read().catch((cause: unknown) => {
          release();
          throw cause;
        });
        if (done) {
          release();
          controller.close();
          return;
        }
        share.bytes += value.byteLength;
        // A stream may stay open, but it holds nothing once an event's line has ended.
        if (events && (value.includes(0x0a) || value.includes(0x0d))) release();
        controller.enqueue(value);
      },
      cancel(reason): Promise<void> {
        release();
        return reader.cancel(reason);
      },
    },
    { highWaterMark: 0 },
  );
}

/** Writes the end of a reply, which counts against the budget until the caller has collected it. */
export async function deliver(writer: WritableStreamDefaultWriter<Uint8Array>, text: string): Promise<void> {
  const bytes: Uint8Array = new TextEncoder().encode(text);
  const share: Share = { bytes: bytes.byteLength, outgoing: true, touched: 0 };
  const deadline = setTimeout(() => writer.abort().catch(() => {}), deliveryMs);
  try {
    for (let start = 0; start < bytes.byteLength; start += smallBytes) {
      share.touched = Date.now();
      shares.add(share);
      await writer.write(bytes.subarray(start, start + smallBytes));
    }
    await writer.close();
  } catch {
    // The caller has gone.
  } finally {
    clearTimeout(deadline);
    shares.delete(share);
  }
}

export function replyBody(text: string): BodyInit {
  if (text.length <= smallBytes) return text;
  const { readable, writable } = new IdentityTransformStream();
  void deliver(writable.getWriter(), text);
  return readable;
}
