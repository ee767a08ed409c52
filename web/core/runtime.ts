import type { Exchange } from "./backend.js";
import { McpError, messageOf } from "./error.js";
import { type CoreBase, GoInstance } from "./instance.js";
import { compileModule, type WasmSource } from "./load.js";
import type { Store } from "./store.js";

/** What bridge.Export returns. Each Promise resolves to JSON text, or rejects with an error's. */
interface Core extends CoreBase {
  open(handle: number, settings: string, host: Host): Promise<string>;
  invoke(handle: number, id: number, operation: string, args: string, exchange: Exchange): Promise<string>;
  listen(handle: number, events: string): Promise<string>;
  sync(handle: number): Promise<string>;
  close(handle: number): Promise<string>;
}

/** What one workspace in Go needs of JavaScript. */
export interface Host {
  store: Store;
  fetch(url: string, init: RequestInit): Promise<Response>;
  validate(schema: string, value: string): string | undefined;
  tryLock(name: string, until: AbortSignal): Promise<boolean>;
  emit(event: string, detail: string): void;
  relayToken: (() => string | Promise<string>) | undefined;
}

export type Instance = GoInstance<Core>;

let compiled: WebAssembly.Module | undefined;
let starting: Promise<Instance> | undefined;

/** The module is compiled once. A start that failed is tried again by the next caller, with that one's source. */
export async function liveInstance(source: () => WasmSource): Promise<Instance> {
  const earlier = starting;
  const instance = await earlier?.catch(() => undefined);
  if (instance && !instance.crash) return instance;
  if (starting !== earlier) return liveInstance(source);
  starting = start(source);
  return starting;
}

async function start(source: () => WasmSource): Promise<Instance> {
  const module = compiled ?? (await compileModule(source()));
  try {
    const instance = await GoInstance.start<Core>(module);
    compiled = module;
    return instance;
  } catch (cause) {
    const message = `The WebAssembly module did not start as mcpwasm: ${messageOf(cause)}`;
    const hint = "Use the mcpwasm.wasm that came with this version of the package.";
    throw new McpError({ code: "invalid_config", message, hint }, { cause });
  }
}
