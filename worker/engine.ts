import type { Abilities, Backend } from "../web/core/backend.js";
import type { Store } from "../web/core/store.js";
import type { Access } from "../web/types.js";
import { viaHeader } from "./copilot/service.js";
import type { Env } from "./env.js";
import { mayKeep } from "./growth.js";
import { metered } from "./in-flight.js";
import { type Program, startProgram } from "./program.js";

export interface Caller {
  user: string;
  access: Access;
}

interface Subscription {
  user: string;
  events: string[];
  emit(event: string, detail: string): void;
}

/** A workspace's Go instance: started when first needed, and replaced when it has crashed or grown too large. */
export class Engine {
  readonly #id: string;
  readonly #via: string;
  readonly #env: Env;
  readonly #store: () => Promise<Store>;
  readonly #subscriptions = new Map<number, Subscription>();
  #program: Program | undefined;
  #starting: Promise<Program> | undefined;
  #running: number = 0;
  #lastNumber: number = 0;

  constructor(id: string, env: Env, store: () => Promise<Store>) {
    this.#id = id;
    this.#via = env.WORKSPACES.idFromName(id).toString();
    this.#env = env;
    this.#store = store;
  }

  backend({ user, access }: Caller, abilities: Abilities): Backend {
    const caller: string = JSON.stringify({ user, access, abilities });
    const number: number = ++this.#lastNumber;
    return {
      access,
      invoke: (operation, args, exchange) =>
        this.#use(({ instance }) =>
          instance.invoke(operation, exchange.signal, (core, id) => core.invoke(caller, id, operation, args, exchange)),
        ),
      listen: (events, emit) => this.#listen(number, { user, events, emit }),
      close: async () => this.#listen(number, { user, events: [], emit() {} }),
    };
  }

  levels(): Promise<Record<string, Access>> {
    return this.#use(({ instance }) => instance.run(async (core) => core.levels));
  }

  /** Serves one of Studio's routes. */
  handle(request: Request): Promise<Response> {
    const effectful: boolean = request.method !== "GET";
    return this.#use(({ instance, binding }) => instance.run(() => binding.handleRequest(request), effectful));
  }

  /** Listening starts no instance: without one, nothing happens. */
  #listen(number: number, subscription: Subscription): void {
    const { user, events } = subscription;
    if (events.length > 0) this.#subscriptions.set(number, subscription);
    else this.#subscriptions.delete(number);
    this.#program?.instance
      .run((core) => core.listen(number, user, JSON.stringify(events), subscription))
      .catch(() => {});
  }

  async #use<Result>(work: (program: Program) => Promise<Result>): Promise<Result> {
    this.#running++;
    try {
      return await work(this.#program && !this.#program.instance.crash ? this.#program : await this.#start());
    } finally {
      if (--this.#running === 0) this.#retireIfLarge();
    }
  }

  #start(): Promise<Program> {
    const start = async (): Promise<Program> => {
      const fetch = (url: string, init: RequestInit): Promise<unknown> => this.#fetch(url, init);
      this.#program = await startProgram(this.#env, { id: this.#id, store: await this.#store(), fetch });
      for (const [number, subscription] of this.#subscriptions) this.#listen(number, subscription);
      return this.#program;
    };
    this.#starting ??= start().finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  async #fetch(url: string, init: RequestInit): Promise<Pick<Response, "status" | "headers" | "body">> {
    const marked = new Headers(init.headers);
    marked.set(viaHeader, this.#via);
    const { status, headers, body } = await fetch(url, { ...init, headers: marked });
    return { status, headers, body: body && metered(body, headers, this.#program?.instance.process?.memory) };
  }

  /** Wasm memory never shrinks, so the only way to give it back is a new instance. */
  #retireIfLarge(): void {
    const instance = this.#program?.instance;
    if (!instance?.process || mayKeep(instance.process.memory)) return;
    this.#program = undefined;
    const stop = (): void => instance.process?.stop();
    instance.run((core) => core.close()).then(stop, stop);
  }
}
