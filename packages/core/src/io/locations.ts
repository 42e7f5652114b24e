// From a URI to its file system.
import { StatusError } from "../tensor/index.ts";
import { attempt } from "./errors.ts";
import type { FileSystem } from "./file-system.ts";
import { cleanPath, hasLocalFiles, schemeOf, toUri, type Uri } from "./paths.ts";
import { type BuiltInScheme, isBuiltInScheme, registeredFileSystems } from "./registry.ts";
import { forgetRemoteFiles } from "./remote.ts";
import { createHttpFileSystem } from "./systems/http.ts";
import { createLocalFileSystem } from "./systems/local.ts";
import { createMountFileSystem } from "./systems/mounts.ts";
import { createOriginPrivateFileSystem } from "./systems/origin-private.ts";
import { createMemoryFileSystem } from "./systems/tree.ts";

const local = hasLocalFiles() ? createLocalFileSystem() : undefined;
const http = createHttpFileSystem();

const BUILT_IN: Record<BuiltInScheme, FileSystem | undefined> = {
  "": local,
  file: local,
  http,
  https: http,
  blob: http,
  ram: createMemoryFileSystem(),
  opfs: createOriginPrivateFileSystem(),
  mount: createMountFileSystem(),
};

export interface Location {
  readonly uri: string;
  readonly system: FileSystem;
  readonly path: string;
}

export function fileSystemOf(uri: Uri): FileSystem {
  const scheme = schemeOf(toUri(uri));
  const system = isBuiltInScheme(scheme) ? BUILT_IN[scheme] : registeredFileSystems.get(scheme);
  if (system !== undefined) return system;
  const remedy = scheme === "file" ? "in a browser, use tf.io.mount" : "add one with tf.registerFileSystem";
  throw new StatusError("UNIMPLEMENTED", `no file system has the scheme "${scheme}"; ${remedy}`);
}

export function locate(given: Uri): Location {
  const uri = toUri(given);
  const system = fileSystemOf(uri);
  return { uri, system, path: system.translateName?.(uri) ?? cleanPath(uri) };
}

/** Runs `operation` on the location of `uri`. A failure says "Cannot `action` `uri`: …". */
export async function at<Result>(
  action: string,
  uri: Uri,
  operation: (location: Location) => Result | Promise<Result>,
): Promise<Result> {
  return attempt(action, toUri(uri), () => operation(locate(uri)));
}

/** `at` for an operation that changes the file system. */
export function change<Result>(
  action: string,
  uri: Uri,
  operation: (location: Location) => Result | Promise<Result>,
): Promise<Result> {
  return at(action, uri, async (location) => {
    try {
      return await operation(location);
    } finally {
      if (location.system.isRemote) forgetRemoteFiles();
    }
  });
}

/** `system`, checked to have `member`. */
export function having<Member extends keyof FileSystem>(
  system: FileSystem,
  member: Member,
): FileSystem & Required<Pick<FileSystem, Member>> {
  if (system[member] !== undefined) return system as FileSystem & Required<Pick<FileSystem, Member>>;
  const lack = member !== "listDirectory" && !system.openForWriting ? "is read-only" : `has no ${member} operation`;
  throw new StatusError("UNIMPLEMENTED", `its file system ${lack}`);
}

/** The same text for every URI of one place in a file system. */
export async function realPathOf({ system, path }: Location): Promise<string> {
  return (await system.resolveLinks?.(path)) ?? path;
}

/** `realPathOf`, for URIs of any file systems. */
export function placeOf(uri: Uri): Promise<string> {
  return at("find", uri, async (location) => {
    return `${location.system === local ? "" : schemeOf(location.uri)}:${await realPathOf(location)}`;
  });
}
