// Apart from the rest of `io`, because registration is synchronous and so part of the main entry.
import { ensure, StatusError } from "../tensor/index.ts";
import type { FileSystem } from "./file-system.ts";

const BUILT_IN_SCHEMES = ["", "file", "http", "https", "blob", "ram", "opfs", "mount"] as const;
export type BuiltInScheme = (typeof BUILT_IN_SCHEMES)[number];

/** The users' file systems, by lower-case scheme. */
export const registeredFileSystems = new Map<string, FileSystem>();

export function isBuiltInScheme(scheme: string): scheme is BuiltInScheme {
  return BUILT_IN_SCHEMES.includes(scheme as BuiltInScheme);
}

/**
 * Makes `scheme://…` usable wherever a URI is taken. Each scheme can be registered once.
 *
 * @example
 * tf.registerFileSystem("bucket", { isRemote: true, stat, openForReading });
 * const model = await tf.loadSavedModel("bucket://models/digits");
 */
export function registerFileSystem(scheme: string, fileSystem: FileSystem): void {
  const name = String(scheme).toLowerCase();
  if (isBuiltInScheme(name) || registeredFileSystems.has(name)) {
    throw new StatusError("ALREADY_EXISTS", `The scheme "${name}" already has a file system`);
  }
  ensure(/^[a-z][a-z\d+.-]+$/.test(name), () => `"${scheme}" must be a scheme of two or more characters, like "s3"`);
  for (const member of ["stat", "openForReading"] as const) {
    if (typeof fileSystem?.[member] === "function") continue;
    throw new StatusError("FAILED_PRECONDITION", `The file system for "${name}" must have a method named ${member}`);
  }
  registeredFileSystems.set(name, fileSystem);
}
