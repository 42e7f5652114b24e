// What a library implements to be measured.
import type { HostArray, Role } from "../arrays.ts";
import type { HostedJob } from "../job.ts";
import type { Workload } from "../workloads/index.ts";

export type HostArrays = Record<string, HostArray>;

/** For each role, the permutation from TensorFlow's layout to the library's. The cell applies it. */
export type Layout = Partial<Record<Role, number[]>>;

export interface Runner<Feed = unknown, Result = unknown> {
  /** The CPU threads that the library really has. */
  threads?: number;
  upload(inputs: HostArrays): Feed;
  /** Prepares the next step, untimed. */
  stage?(feed: Feed): Promise<void>;
  step(feed: Feed): Result | Promise<Result>;
  read(result: Result): Float32Array | Promise<Float32Array>;
  /** Reads one element, to wait for a result that stays on the GPU. */
  readOne?(result: Result): Promise<Float32Array>;
  free(result: Result): void;
}

/** Uploads the parameters. */
type Build = () => Runner | Promise<Runner>;
/** Imports and initialises the library. */
type Load = () => Promise<Build>;

export interface Engine {
  layout(job: HostedJob): Layout;
  /** Does the work that no user would pay for at run time, such as writing an ONNX file. The rest is timed. */
  plan(job: HostedJob, workload: Workload, parameters: HostArrays): Load;
}

export const inBrowser = typeof document !== "undefined";

/** A file of an installed peer, on disk or on the harness's own server. The path is from the bundle in dist/. */
export const packageUrl = (path: string): string => new URL(`../node_modules/${path}`, import.meta.url).href;
