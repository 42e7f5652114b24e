// Starting and stopping a thread, on each host.
import type { Endpoint } from "comlink";
import nodeEndpoint, { type NodeEndpoint } from "comlink/dist/umd/node-adapter.js";

export interface Thread {
  readonly endpoint: Endpoint;
  /** Says whether the process must stay alive for it. */
  setBusy(isBusy: boolean): void;
  terminate(): unknown;
}

type OnDeath = (reason: string) => void;

/** Text has no place of its own, so the optional `webgpu` package is sought from the program's. */
const NODE_PRELUDE = `const require = (name) => {
  const script = process.getBuiltinModule("node:worker_threads").workerData;
  const place = process.getBuiltinModule("node:path").resolve(script ?? "program");
  return process.getBuiltinModule("node:module").createRequire(place)(name);
};`;

/** Node and Deno. Unlike a web worker, this kind can be told not to keep the process alive. */
function startNodeThread(source: string, onDeath: OnDeath): Thread | undefined {
  const threads = globalThis.process?.getBuiltinModule?.("node:worker_threads");
  if (threads === undefined) return undefined;
  const port = 'process.getBuiltinModule("node:worker_threads").parentPort';
  const script = `{ ${NODE_PRELUDE}\n${source}\neagerflowWorker.serve(${port}); }`;
  const worker = new threads.Worker(script, { eval: true, execArgv: [], workerData: process.argv[1] });
  worker.on("error", (error: Error) => onDeath(error.message));
  worker.on("messageerror", (error) => onDeath(error.message));
  worker.on("exit", (code) => onDeath(`it exited with code ${code}`));
  return {
    endpoint: nodeEndpoint(worker as NodeEndpoint),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  };
}

function startWebThread(source: string, onDeath: OnDeath): Thread {
  // A script's URL must be of the page's origin, as a blob's always is.
  const url = URL.createObjectURL(new Blob([source, "\neagerflowWorker.serve(self);"], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "eagerflow" });
  const revoke = () => URL.revokeObjectURL(url);
  worker.addEventListener("message", revoke, { once: true });
  worker.addEventListener("messageerror", () => onDeath("its answer could not be read"));
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    onDeath(event.message ?? "it was not allowed to start; a content security policy needs worker-src blob:");
  });
  const terminate = () => {
    revoke();
    worker.terminate();
  };
  return { endpoint: worker, setBusy: () => undefined, terminate };
}

export function startThread(source: string, onDeath: OnDeath): Thread {
  return startNodeThread(source, onDeath) ?? startWebThread(source, onDeath);
}
