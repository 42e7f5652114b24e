// TensorFlow.js's calls for choosing a backend, over `init`.
import {
  ambient,
  closeScope,
  currentContext,
  dispose,
  init,
  isInitialized,
  liveVariables,
  Tensor,
} from "../runtime/index.ts";
import { ensure, StatusError } from "../tensor/index.ts";
import { choose } from "./operands.ts";

const DEVICES = { webgpu: "GPU", webgl: "GPU", wasm: "CPU", cpu: "CPU", tensorflow: "CPU" } as const;

/** The latest start of a backend. It never rejects. */
let starting: Promise<unknown> = Promise.resolve();

/** Resolves when the best device is ready, or the one that `setBackend` or `init` chose. */
export async function ready(): Promise<void> {
  const outcome = starting.then(() => (isInitialized() ? undefined : init()));
  starting = outcome.catch(() => false);
  await outcome;
}

/** Moves to the GPU (`"webgpu"`, `"webgl"`) or the CPU (`"wasm"`, `"cpu"`). Resolves to whether that device exists. */
export function setBackend(name: string): Promise<boolean> {
  const start = async () => {
    try {
      await init({ device: choose(DEVICES, name, "setBackend: the backend") });
      return true;
    } catch (error) {
      if (error instanceof StatusError && error.code === "UNAVAILABLE") return false;
      throw error;
    }
  };
  const outcome = start();
  // `ready` waits for this choice, and makes its own if this one fails.
  starting = outcome.catch(() => false);
  return outcome;
}

/** `"webgpu"` if ops run on the GPU by default, and otherwise `"cpu"`. */
export function getBackend(): "webgpu" | "cpu" {
  return currentContext().defaultDevice.type === "GPU" ? "webgpu" : "cpu";
}

/** Resolves at the next animation frame, or where there are none after pending events, so that a page stays alive. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => (globalThis.requestAnimationFrame ?? setTimeout)(() => resolve()));
}

/** Disposes every variable, including those of optimisers. */
export function disposeVariables(): void {
  dispose(liveVariables());
}

/** Logs a tensor. */
export function print(x: Tensor, _verbose?: boolean): void {
  ensure(x instanceof Tensor, () => `print takes a tensor, but was given ${x}`);
  x.print();
}

const openScopes: { scope: Tensor[]; outer: Tensor[] | undefined }[] = [];

const ENGINE = {
  /** Opens a scope like `tidy`'s that may last across an `await`. It takes in every tensor made meanwhile, by anyone. */
  startScope(): void {
    const outer = ambient.scope;
    ambient.scope = [];
    openScopes.push({ scope: ambient.scope, outer });
  },
  /** Disposes the tensors made since `startScope`, except those in `result`. */
  endScope(result?: unknown): void {
    const open = openScopes.at(-1);
    ensure(
      open !== undefined && open.scope === ambient.scope,
      () => "endScope: the innermost scope is not startScope's",
    );
    openScopes.pop();
    closeScope(open.scope, open.outer, result);
  },
  disposeVariables,
};

/** The part of TensorFlow.js's engine that programs commonly use. */
export function engine(): typeof ENGINE {
  return ENGINE;
}

const flags = new Map<string, unknown>();

const ENVIRONMENT = {
  /** Remembers a flag. */
  set: (name: string, value: unknown): void => void flags.set(name, value),
  /** Remembers several. */
  setFlags(given: Readonly<Record<string, unknown>>): void {
    for (const [name, value] of Object.entries(given)) flags.set(name, value);
  },
  /** What `set` was given, or else `undefined`. */
  get: (name: string): unknown => flags.get(name),
  /** `get`, as a boolean. */
  getBool: (name: string): boolean => Boolean(flags.get(name)),
  /** `get`, as a number. */
  getNumber: (name: string): number => Number(flags.get(name) ?? 0),
};

/** TensorFlow.js's flags, so that programs which set them still run. None has any effect here. */
export function env(): typeof ENVIRONMENT {
  return ENVIRONMENT;
}

/** Does nothing: there are no checks to turn off. */
export function enableProdMode(): void {}
