import type { Exchange } from "./backend.js";
import { McpError, messageOf } from "./error.js";
import { startGo } from "./go.js";
import { compileModule, type WasmSource } from "./load.js";
import type { Store } from "./store.js";

/** What bridge.Export returns. Each Promise resolves to JSON text, or rejects with an error's. */
interface Core {
  open(handle: number, settings: string, host: Host): Promise<string>;
  invoke(handle: number, id: number, operation: string, args: string, exchange: Exchange): Promise<string>;
  abort(id: number): Promise<string>;
  listen(handle: number, events: string): Promise<string>;
  sync(handle: number): Promise<string>;
  close(handle: number): Promise<string>;
  controllers: Set<AbortController>;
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

/** One run of the Go program, shared by every workspace until it dies. */
export class Instance {
  crash: Error | undefined;
  #core: Core | undefined;
  readonly #pending = new Set<(cause: Error) => void>();
  #keepAlive: ReturnType<typeof setInterval> | undefined;

  static async start(module: WebAssembly.Module): Promise<Instance> {
    const instance = new Instance();
    const mcpwasmReady = (core: Core): void => {
      instance.#core = core;
    };
    await startGo(module, { mcpwasmReady }, (cause) => instance.#die(cause));
    if (!instance.#core) throw instance.crash ?? new Error("it is another program");
    return instance;
  }

  /** `effectful` says that a crash meanwhile leaves it open whether a tool ran. */
  run(method: (core: Core) => Promise<string> | undefined, effectful = false): Promise<string> {
    return new Promise<string>((resolve, reject) => {
      const fail = (cause: Error, mayHaveRun = effectful): void => {
        this.#settled(fail);
        const message = `The WebAssembly instance died: ${cause.message}`;
        const hint = "The next operation starts a new one, with the records intact.";
        reject(new McpError({ code: "internal", message, hint, mayHaveRun }, { cause }));
      };
      if (this.crash || !this.#core) return fail(this.crash ?? new Error("it never started"), false);
      this.#pending.add(fail);
      this.#keepAlive ??= setInterval(() => {}, 2 ** 30);
      method(this.#core)?.then(
        (result) => {
          this.#settled(fail);
          resolve(result);
        },
        (error: string) => {
          this.#settled(fail);
          reject(new McpError(JSON.parse(error)));
        },
      );
    });
  }

  #settled(waiter: (cause: Error) => void): void {
    this.#pending.delete(waiter);
    if (this.#pending.size > 0) return;
    clearInterval(this.#keepAlive);
    this.#keepAlive = undefined;
  }

  #die(cause: Error): void {
    this.crash = cause;
    for (const controller of this.#core?.controllers ?? []) controller.abort();
    for (const fail of this.#pending) fail(cause);
  }
}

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
    const instance = await Instance.start(module);
    compiled = module;
    return instance;
  } catch (cause) {
    const message = `The WebAssembly module did not start as mcpwasm: ${messageOf(cause)}`;
    const hint = "Use the mcpwasm.wasm that came with this version of the package.";
    throw new McpError({ code: "invalid_config", message, hint }, { cause });
  }
}
