import { type Assignment, CONTROL, instantiate, runPiece, serve } from "./protocol.ts";

export interface Thread {
  terminate(): unknown;
}

/** A worker that has not reported by then is given up. */
const START_TIMEOUT_MS = 10_000;

const SERVE = `(${serve})(${JSON.stringify(CONTROL)}, data, ${runPiece}, ${instantiate})`;

/** One for each core, up to the number past which memory and small cores hold the rest back. */
export function defaultThreadCount(): number {
  const system = globalThis.process?.getBuiltinModule?.("node:os");
  return Math.min(8, globalThis.navigator?.hardwareConcurrency ?? system?.availableParallelism() ?? 1);
}

type Settle = (isReady: boolean) => void;

/** Node and Deno. Unlike a web worker, this kind can be told not to keep the process alive. */
function startNodeWorker(assignment: Assignment, settle: Settle, onDeath: () => void): Thread | undefined {
  const threads = globalThis.process?.getBuiltinModule?.("node:worker_threads");
  if (threads === undefined) return undefined;
  const source = `const { parentPort } = process.getBuiltinModule("node:worker_threads");
    parentPort.once("message", (data) => { parentPort.postMessage(0); ${SERVE}; });`;
  const worker = new threads.Worker(source, { eval: true, execArgv: [] });
  worker.once("message", () => {
    worker.unref();
    settle(true);
  });
  worker.on("error", onDeath).on("exit", onDeath).postMessage(assignment);
  return worker;
}

function startWebWorker(assignment: Assignment, settle: Settle, onDeath: () => void): Thread {
  const source = `onmessage = ({ data }) => { postMessage(0); ${SERVE}; close(); };`;
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(url, { type: "module" });
  worker.onmessage = () => {
    URL.revokeObjectURL(url);
    settle(true);
  };
  worker.onerror = (event) => {
    event.preventDefault();
    URL.revokeObjectURL(url);
    onDeath();
  };
  worker.postMessage(assignment);
  return worker;
}

/** A worker that is serving, or `undefined` where the host has none or forbids this one. */
export async function startWorker(assignment: Assignment, onDeath: () => void): Promise<Thread | undefined> {
  let thread: Thread | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const started = new Promise<boolean>((settle) => {
    const die = () => {
      settle(false);
      onDeath();
    };
    timer = setTimeout(die, START_TIMEOUT_MS);
    thread = startNodeWorker(assignment, settle, die) ?? startWebWorker(assignment, settle, die);
  });
  const isReady = await started.catch(() => false);
  clearTimeout(timer);
  if (!isReady) thread?.terminate();
  return isReady ? thread : undefined;
}
