// A library is an ES module that registers things.
import { hasLocalFiles, parseUrl, schemeOf, toUri, type Uri } from "../io/paths.ts";
import { allOps } from "../table/index.ts";
import { StatusError, toStatusError } from "../tensor/index.ts";

/** A module that has been loaded. */
export interface Library {
  readonly url: string;
  readonly exports: Readonly<Record<string, unknown>>;
  /** The ops that were defined while it loaded. */
  readonly ops: readonly string[];
}

const libraries = new Map<string, Promise<Library>>();
/** An op belongs to the first load that ends after it is defined, so a library does not list those of one that it loads. */
const attributed = new Set<string>();

function urlOf(uri: string): string {
  if (schemeOf(uri) !== "" || !hasLocalFiles() || uri.startsWith("data:")) return parseUrl(uri).href;
  return process.getBuiltinModule("node:url").pathToFileURL(uri).href;
}

/** The names of the ops that are defined between now and the call of the result. */
export function watchNewOps(): () => string[] {
  const before = new Set(allOps());
  return () => {
    const names = allOps().flatMap((op) => (before.has(op) || attributed.has(op.name) ? [] : [op.name]));
    for (const name of names) attributed.add(name);
    return names.filter((name) => !name.startsWith("_"));
  };
}

async function importLibrary(url: string): Promise<Library> {
  const newOps = watchNewOps();
  try {
    const exports = await import(/* @vite-ignore */ /* webpackIgnore: true */ url);
    return { url, exports, ops: newOps() };
  } catch (thrown) {
    libraries.delete(url);
    const { code, message } = toStatusError(thrown, "NOT_FOUND");
    throw new StatusError(code, `Cannot load the library ${url}: ${message}`, { cause: thrown });
  }
}

/**
 * Imports the ES module at a path or URL, once, and tells which ops it defined. It runs with all the rights of the
 * program, so load only what you trust. Nothing is ever unloaded.
 *
 * @example
 * const { ops } = await loadLibrary("plugins/audio-ops.js");
 */
export async function loadLibrary(uri: Uri): Promise<Library> {
  const url = urlOf(toUri(uri));
  if (!libraries.has(url)) libraries.set(url, importLibrary(url));
  return libraries.get(url) as Promise<Library>;
}
