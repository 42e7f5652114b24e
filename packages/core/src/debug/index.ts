// The debug modes, which `api` loads on demand. docs/reliability.md says what each does.
import { profiling, routing } from "../runtime/index.ts";
import { ensure, StatusError } from "../tensor/index.ts";
import { type Checks, Inspector } from "./inspector.ts";
import { type LiveTensors, TensorLog } from "./live-tensors.ts";

export type { LiveTensors };

/** The modes of `tf.debug`. Each but `tensors` runs ops one at a time, unfused. */
export interface DebugOptions {
  /** Remembers where each tensor is made, for `liveTensors`. */
  readonly tensors?: boolean;
  /** Adds to an op's failure the line that called it. The two modes below do that too. */
  readonly lines?: boolean;
  /** Fails the first op that gives a NaN or an infinity. `"nan"` lets infinities pass, as masks need. */
  readonly numerics?: boolean | "nan";
  /** Repeats each GPU op on the CPU, and fails the first that differs by more than this share; `true` means 0.001. */
  readonly compare?: boolean | number;
}

/** Debug modes that are on. */
export interface DebugSession extends Disposable {
  /** Where the tensors were made that are still alive, of those made since `tf.debug({ tensors: true })`. */
  liveTensors(): LiveTensors[];
  /** Turns the modes off. */
  stop(): void;
}

const DEFAULT_TOLERANCE = 1e-3;

const isBoolean = (value: unknown) => typeof value === "boolean";
const OPTIONS = new Map<string, [expected: string, isValid: (value: unknown) => boolean]>([
  ["tensors", ["true or false", isBoolean]],
  ["lines", ["true or false", isBoolean]],
  ["numerics", ['true, false or "nan"', (value) => isBoolean(value) || value === "nan"]],
  ["compare", ["true, false or a tolerance", (value) => isBoolean(value) || (typeof value === "number" && value >= 0)]],
]);

function checkOptions(options: DebugOptions): void {
  ensure(typeof options === "object" && options !== null, () => "debug takes options, such as { numerics: true }");
  for (const [name, value] of Object.entries(options)) {
    const option = OPTIONS.get(name);
    ensure(option, () => `debug has no option ${name}; it has ${[...OPTIONS.keys()].join(", ")}`);
    const [expected, isValid] = option;
    ensure(value === undefined || isValid(value), () => `debug: ${name} is ${String(value)}, but must be ${expected}`);
  }
}

/** Gives what undoes it. A custom device that is made meanwhile installs its router behind the inspector. */
function inspectOps(checks: Checks): () => void {
  const inspector = new Inspector(checks, routing.router);
  Object.defineProperty(routing, "router", {
    get: () => inspector,
    set: (router) => {
      inspector.inner = router;
    },
  });
  return () => Object.defineProperty(routing, "router", { value: inspector.inner, writable: true });
}

let latest: DebugSession | undefined;

/** Turns on the modes, in the place of any that are on. */
export function startDebugging(options: DebugOptions = { tensors: true, lines: true }): DebugSession {
  checkOptions(options);
  latest?.stop();
  const { tensors, lines, numerics = false, compare = false } = options;
  const tolerance = typeof compare === "number" ? compare : compare ? DEFAULT_TOLERANCE : undefined;
  const restore = lines || numerics || compare !== false ? inspectOps({ numerics, tolerance }) : undefined;
  const log = new TensorLog();
  if (tensors) profiling.onTensor = (tensor) => log.add(tensor);
  const stop = () => {
    if (latest !== session) return;
    latest = profiling.onTensor = undefined;
    log.clear();
    restore?.();
  };
  const liveTensors = () => {
    if (tensors && latest === session) return log.byLine();
    throw new StatusError(
      "FAILED_PRECONDITION",
      "liveTensors works between `await tf.debug({ tensors: true })` and stop",
    );
  };
  const session: DebugSession = { liveTensors, stop, [Symbol.dispose]: stop };
  latest = session;
  return session;
}
