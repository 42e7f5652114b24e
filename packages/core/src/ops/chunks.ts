// Heavy host code that few programs need is loaded when it is first used.
import { StatusError } from "../tensor/index.ts";

const loaders: (() => Promise<unknown>)[] = [];

/** Runs `use` on the chunk: at once if it is loaded, and otherwise when it arrives. */
export type WithChunk<Module> = <Result>(use: (module: Module) => Result) => Result | Promise<Result>;

/** For code that only asynchronous calls need, and so is never preloaded. */
export function importChunk<Module>(purpose: string, importModule: () => Promise<Module>): Promise<Module> {
  return importModule().catch((cause) => {
    throw new StatusError("UNAVAILABLE", `The code for ${purpose} could not be loaded: ${cause}`, { cause });
  });
}

/** Declares a chunk. A load that fails is tried again at the next use. */
export function defineChunk<Module>(purpose: string, importModule: () => Promise<Module>): WithChunk<Module> {
  let loaded: Module | undefined;
  async function load(): Promise<Module> {
    loaded ??= await importChunk(purpose, importModule);
    return loaded;
  }
  loaders.push(load);
  return (use) => (loaded === undefined ? load().then(use) : use(loaded));
}

/**
 * Loads the code of regular expressions and of the iterative matrix decompositions. Until then, the first results of
 * those ops can only be read with `await`; afterwards `dataSync` works on them too.
 */
export async function preload(): Promise<void> {
  await Promise.all(loaders.map((load) => load()));
}
