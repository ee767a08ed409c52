import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** Resolves to the first truthy value of `check`. */
export async function until(check, timeout = 15_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Still false after ${timeout} ms: ${check}`);
    await sleep(10);
  }
}
