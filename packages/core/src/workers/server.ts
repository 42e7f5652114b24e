// The worker's side: a context of its own, and the service that runs the page's batches in it.
import { type Endpoint, expose, transfer } from "comlink";
import nodeEndpoint, { type NodeEndpoint } from "comlink/dist/umd/node-adapter.js";
import { type Item, type Result, Service, transferablesOf } from "../remote/index.ts";
import { type Failure, failureOf } from "../remote/messages.ts";
import { type ContextOptions, currentContext, init, memory, type Statistics, statistics } from "../runtime/index.ts";
import { preload } from "../table/index.ts";

/** Running totals for a worker's device. */
export interface ServerStatistics extends Statistics {
  /** The tensors and variables that the worker has for this thread. */
  handles: number;
  /** What its device holds. */
  bytesOnDevice: number;
}

export interface Opened {
  /** Such as `"GPU:0"`. */
  readonly device: string;
  readonly description: string;
  readonly incarnation: bigint;
  /** The name of a Web Lock that the worker holds for as long as it lives, where the host has those. */
  readonly lock: string | undefined;
}

async function holdLock(name: string): Promise<string | undefined> {
  const locks = globalThis.process?.versions?.node ? undefined : navigator.locks;
  if (locks === undefined) return undefined;
  return new Promise((resolve) => {
    const holdForEver = () => new Promise(() => resolve(name));
    // A page with no origin of its own is refused locks.
    locks.request(name, holdForEver).catch(() => resolve(undefined));
  });
}

export class WorkerServer {
  #service: Service | undefined;

  /** A failure is given and not thrown, since a thrown error would arrive without its code. */
  async open(options: Pick<ContextOptions, "device" | "threads">): Promise<Opened | Failure> {
    try {
      const context = await init(options);
      await preload();
      this.#service = new Service(context);
      const { type, index, description, incarnation } = context.defaultDevice;
      return { device: `${type}:${index}`, description, incarnation, lock: await holdLock(`eagerflow ${incarnation}`) };
    } catch (thrown) {
      return failureOf(thrown);
    }
  }

  async enqueue(items: Item[]): Promise<Result[]> {
    const results = await (this.#service as Service).enqueue(items);
    return transfer(results, transferablesOf(results));
  }

  statistics(): ServerStatistics {
    return { ...statistics(), handles: this.#service?.handleCount ?? 0, bytesOnDevice: memory().numBytesOnDevice };
  }

  /** Resolves once the device has nothing under way. */
  async finish(): Promise<void> {
    await currentContext().wait();
  }
}

/** Answers the thread at the other end of `port`. */
export function serve(port: Endpoint | NodeEndpoint): void {
  expose(new WorkerServer(), "on" in port ? nodeEndpoint(port) : port);
}
