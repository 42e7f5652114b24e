// `mount:`, read-only folders made of what a user picked or dropped.
import { ensure } from "../../tensor/index.ts";
import { attempt } from "../errors.ts";
import type { FileSystem } from "../file-system.ts";
import { namesOf } from "../paths.ts";
import type { DirectoryHandle } from "./origin-private.ts";
import { createReadOnlyTree, type TreeDirectory } from "./tree.ts";

/** One file or folder to mount. */
export type MountItem = File | FileSystemEntry | FileSystemHandle | readonly [path: string, contents: Blob];

/** Dropped or picked files, which have a `mount:` URI until this is disposed. */
export interface Mount extends Disposable {
  /** The folder that holds the files; if all of them came in one folder, that folder. */
  readonly uri: string;
  /** Lets go of the files. */
  dispose(): void;
}

const mounts: TreeDirectory = new Map();
let mountCount = 0;

export function createMountFileSystem(): FileSystem {
  return createReadOnlyTree(mounts);
}

async function* childrenOf(directory: FileSystemDirectoryEntry): AsyncGenerator<FileSystemEntry> {
  const reader = directory.createReader();
  // Each call gives only a batch.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    yield* batch;
  }
}

async function* filesOf(item: MountItem, folder = ""): AsyncGenerator<readonly [string, Blob]> {
  const isPair = Array.isArray(item) && typeof item[0] === "string" && item[1] instanceof Blob;
  if (isPair) return yield item as [string, Blob];
  const { name, kind, isFile, isDirectory, webkitRelativePath } = Object(item);
  const path = `${folder}/${name}`;
  ensure(typeof name === "string" && (item instanceof Blob || kind || isFile || isDirectory), () => {
    return `expected a File, an entry, a handle or a [path, Blob] pair, but got ${String(item)}`;
  });
  if (item instanceof Blob) yield [webkitRelativePath || path, item];
  else if (kind === "file") yield [path, await (item as FileSystemFileHandle).getFile()];
  else if (isFile) yield [path, await new Promise<File>((...settle) => (item as FileSystemFileEntry).file(...settle))];
  else {
    const children = isDirectory ? childrenOf(item as FileSystemDirectoryEntry) : (item as DirectoryHandle).values();
    for await (const child of children) yield* filesOf(child, path);
  }
}

function insert(root: TreeDirectory, path: string, contents: Blob): void {
  const names = namesOf(path);
  const complaint = () => `more than one file has the path ${names.join("/")}`;
  const name = names.at(-1);
  ensure(name !== undefined, () => "a file has no name");
  let directory = root;
  for (const parent of names.slice(0, -1)) {
    const child = directory.get(parent) ?? new Map();
    ensure(child instanceof Map, complaint);
    directory.set(parent, child);
    directory = child;
  }
  ensure(!directory.has(name), complaint);
  directory.set(name, { contents, modified: (contents as File).lastModified ?? Date.now() });
}

export async function mountItems(items: Iterable<MountItem>): Promise<Mount> {
  const root: TreeDirectory = new Map();
  await attempt("mount", "the files", async () => {
    for (const item of items) for await (const [path, contents] of filesOf(item)) insert(root, path, contents);
    ensure(root.size > 0, () => "there are none");
  });
  const name = String(++mountCount);
  mounts.set(name, root);
  const [[firstName, first]] = root;
  const uri = root.size === 1 && first instanceof Map ? `mount://${name}/${firstName}` : `mount://${name}`;
  const dispose = () => void mounts.delete(name);
  return { uri, dispose, [Symbol.dispose]: dispose };
}
