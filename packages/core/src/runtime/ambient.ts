// The state that synchronous scopes set. Browsers have no asynchronous context, so none of it outlives a call.
import type { Attrs, OpDefinition } from "../table/index.ts";
import { invalidArgument } from "../tensor/index.ts";
import type { Context } from "./context.ts";
import type { Device } from "./device.ts";
import type { Prototype } from "./signature.ts";
import type { Tensor } from "./tensor.ts";
import type { Resource } from "./value.ts";
import type { Steps } from "./waiting.ts";

/** Something that sees each op after it has been queued, as a tape does. */
export interface Recorder {
  onOp(definition: OpDefinition, attrs: Attrs, inputs: readonly Tensor[], outputs: readonly Tensor[]): void;
}

/** Something that takes ops into a graph, where they would otherwise run. */
export interface Tracer {
  /** Symbolic outputs; or `undefined` for an op that should run now, and so become a constant. */
  trace(prototype: Prototype, inputs: readonly Tensor[]): Tensor[] | undefined;
  /** The value that `tensor` has in the call that is being traced. */
  evaluate(tensor: Tensor): Tensor;
  /** `value`, whose gradients by `inputs` are what `backward` gives. */
  withGradient(value: Tensor, inputs: readonly Tensor[], backward: (upstream: Tensor) => (Tensor | null)[]): Tensor;
}

/** What stops the work that starts under it. */
export interface Cancellation {
  readonly signal: AbortSignal;
  /** Throws if the signal has aborted. */
  check(): void;
  /** The same steps, which fail when the signal aborts, even while they wait. */
  guard(steps: Steps): Steps;
}

export interface Ambient {
  context: Context;
  /** The device that was asked for, if any. */
  device: Device | undefined;
  /** In the order that they are told of an op. */
  recorders: readonly Recorder[];
  /** The tensors that the innermost `tidy` will dispose. */
  scope: Tensor[] | undefined;
  tracer: Tracer | undefined;
  /** For each resource that a suspended op has yet to finish with, when it will have. */
  claims: Map<Resource, Promise<void>>;
  /** Inside a function call: takes a tensor that fails if an op with no outputs to fail turns out to have. */
  onEffect: ((token: Tensor) => void) | undefined;
  cancellation: Cancellation | undefined;
  /** How many calls of graph functions are under way. */
  callDepth: number;
  /** Runs `work` once the current synchronous code has ended. */
  defer: (work: () => void) => void;
}

export const NO_RECORDERS: readonly Recorder[] = [];

export const ambient = {
  context: undefined,
  device: undefined,
  recorders: NO_RECORDERS,
  scope: undefined,
  tracer: undefined,
  claims: new Map(),
  onEffect: undefined,
  cancellation: undefined,
  callDepth: 0,
  defer: (work: () => void) => queueMicrotask(work),
} as unknown as Ambient;

/** The context in which ops run now. */
export function currentContext(): Context {
  return ambient.context;
}

export function currentDevice(): Device {
  return ambient.device ?? ambient.context.defaultDevice;
}

/** Runs `body` with some of the ambient state replaced. */
export function withAmbient<Result>(changes: Partial<Ambient>, body: () => Result): Result {
  const previous = { ...ambient };
  Object.assign(ambient, changes);
  try {
    return body();
  } finally {
    Object.assign(ambient, previous);
  }
}

/** Runs `body` unseen by tapes. */
export function withoutRecording<Result>(body: () => Result): Result {
  return ambient.recorders.length === 0 ? body() : withAmbient({ recorders: NO_RECORDERS }, body);
}

/** Calls a user's function for the scope `name`, which cannot last across an `await`. */
export function callSynchronously<Result>(name: string, body: () => Result): Result {
  if (typeof body !== "function") throw invalidArgument(`${name} takes a function, but was given ${typeof body}`);
  const result = body();
  if (!(result instanceof Promise)) return result;
  throw invalidArgument(`${name} cannot take a function that returns a promise; await outside it`);
}

/**
 * Runs the ops in `body` on a device, given as itself, or named in full or like `"GPU"` or `"CPU:0"`.
 *
 * @example
 * tf.device("CPU", () => tf.add([1, 2], 1)); // [2, 3]
 */
export function device<Result>(name: string | Device, body: () => Result): Result {
  const { context } = ambient;
  // Soft placement must not let a mistyped worker or task pass for this thread.
  const isElsewhere = typeof name === "string" && /job:(?!localhost|\*)|task:0*[1-9]/i.test(name);
  return withAmbient({ device: isElsewhere ? context.findDevice(name) : context.place(name) }, () =>
    callSynchronously("device", body),
  );
}
