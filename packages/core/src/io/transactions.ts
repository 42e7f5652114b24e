// Replacing several files together, so that a save which fails or is killed never leaves a mixture.
//
// The new files are written to `FOLDER/.NAME.saving/new`. If any would replace a file, they are all duplicated in
// `whole`, and the file `ready` is made: that is the moment of commitment. They are then renamed into place, one by
// one. While `ready` exists readers use `whole`, and the next writer finishes the renaming. This needs no renaming of
// directories, which browsers and object stores lack, and never touches a file that is no part of the save.
import { StatusError } from "../tensor/index.ts";
import { FAILURES } from "./errors.ts";
import { at, having, locate } from "./locations.ts";
import { joinPath, parentOf, schemeOf, toUri, type Uri } from "./paths.ts";
import { exists, listDirectory, stat, statIfPresent } from "./reading.ts";
import {
  createDirectory,
  deleteDirectory,
  deleteFile,
  deleteRecursively,
  duplicate,
  isWritable,
  rename,
  writeFile,
} from "./writing.ts";

export interface ReplaceOptions {
  /** Tells apart the sets of files that share a folder, as checkpoints do. */
  readonly name?: string;
  /** Whether a file beside the new ones, by its path within the folder, is left from an earlier save and should go. */
  readonly isObsolete?: (path: string) => boolean;
}

function journalOf(folder: Uri, name = "directory") {
  const root = joinPath(folder, `.${name}.saving`);
  return { root, fresh: joinPath(root, "new"), whole: joinPath(root, "whole"), ready: joinPath(root, "ready") };
}

type Journal = ReturnType<typeof journalOf>;

/** The latest save of each journal, which never rejects. */
const turns = new Map<string, Promise<unknown>>();

function keyOf({ root }: Journal): string {
  return `${schemeOf(root).replace(/^file$/, "")}:${locate(root).path}`;
}

/** Runs `work` after the earlier saves of `journal`: this program's, and in a browser other tabs' too. */
async function inTurn<Result>(journal: Journal, work: () => Promise<Result>): Promise<Result> {
  const key = keyOf(journal);
  const locks = globalThis.document === undefined ? undefined : navigator.locks;
  const result = Promise.resolve(turns.get(key)).then(() => locks?.request(`eagerflow ${key}`, work) ?? work());
  const turn = result.catch(() => undefined);
  turns.set(key, turn);
  try {
    return await result;
  } finally {
    if (turns.get(key) === turn) turns.delete(key);
  }
}

/** The relative paths of the files under `folder`. Its own come last, so that a graph follows its weights. */
async function filesUnder(folder: string): Promise<string[]> {
  if (!(await exists(folder))) return [];
  const nested: string[] = [];
  const own: string[] = [];
  for (const name of await listDirectory(folder)) {
    const child = joinPath(folder, name);
    const { isDirectory, isLink } = await stat(child);
    if (!isDirectory || isLink) own.push(name);
    else for (const path of await filesUnder(child)) nested.push(`${name}/${path}`);
  }
  return [...nested, ...own];
}

async function createDirectories(source: string, target: string): Promise<void> {
  await createDirectory(target);
  for (const name of await listDirectory(source)) {
    if ((await stat(joinPath(source, name))).isDirectory) {
      await createDirectories(joinPath(source, name), joinPath(target, name));
    }
  }
}

async function moveIntoPlace(folder: string, { fresh }: Journal): Promise<void> {
  const paths = await filesUnder(fresh);
  if (paths.length === 0) return;
  await createDirectories(fresh, folder);
  const transaction = await locate(folder).system.startTransaction?.();
  try {
    for (const path of paths) await transaction?.add(locate(joinPath(folder, path)).path);
    for (const path of paths) await rename(joinPath(fresh, path), joinPath(folder, path));
  } finally {
    await transaction?.end();
  }
}

/** Finishes a save that was committed, and throws away one that was not. */
async function settle(folder: string, journal: Journal): Promise<void> {
  const found = await statIfPresent(journal.root);
  if (found === undefined) return;
  if (!found.isLink && (await exists(journal.ready))) {
    await moveIntoPlace(folder, journal);
    await deleteFile(journal.ready);
  }
  const { undeletedFiles } = await deleteRecursively(journal.root);
  if (undeletedFiles > 0) throw new StatusError("FAILED_PRECONDITION", `${journal.root} could not be deleted`);
}

/** Whether any of `paths` is a file in `folder`. It fails if one could not become a file, while that does no harm. */
async function replacesAny(folder: string, paths: readonly string[]): Promise<boolean> {
  let isReplacing = false;
  for (const path of paths) {
    await createDirectory(parentOf(joinPath(folder, path)));
    await at("write", joinPath(folder, path), async ({ uri }) => {
      const found = await statIfPresent(uri);
      if (found?.isDirectory) throw FAILURES.isDirectory();
      isReplacing ||= found !== undefined;
    });
  }
  return isReplacing;
}

async function commit(folder: string, journal: Journal, { isObsolete }: ReplaceOptions): Promise<void> {
  const paths = await filesUnder(journal.fresh);
  if (await replacesAny(folder, paths)) {
    await createDirectories(journal.fresh, journal.whole);
    for (const path of paths) await duplicate(joinPath(journal.fresh, path), joinPath(journal.whole, path));
    await writeFile(journal.ready, "");
  } else await moveIntoPlace(folder, journal);
  await settle(folder, journal);
  if (isObsolete === undefined) return;
  const folders = new Set(["", ...paths.map((path) => path.slice(0, path.lastIndexOf("/") + 1))]);
  for (const inner of folders) {
    for (const name of await listDirectory(joinPath(folder, inner))) {
      const path = inner + name;
      if (!paths.includes(path) && isObsolete(path)) await deleteRecursively(joinPath(folder, path));
    }
  }
}

/**
 * Gives `write` an empty directory, and then moves what it wrote into `folder`: all of it, or if it fails or the
 * program is killed, none. Other files in `folder` stay. Readers find the files through `settledDirectory`.
 */
export function replaceDirectory<Result>(
  folder: Uri,
  write: (temporaryUri: string) => Promise<Result>,
  options: ReplaceOptions = {},
): Promise<Result> {
  const save = async (uri: string) => {
    const journal = journalOf(uri, options.name);
    return inTurn(journal, async () => {
      const isNew = !(await exists(uri));
      await settle(uri, journal);
      try {
        await createDirectory(journal.fresh);
        const result = await write(journal.fresh);
        await commit(uri, journal, options);
        return result;
      } catch (error) {
        // The first failure is the one to report.
        await settle(uri, journal).catch(() => undefined);
        if (isNew) await deleteDirectory(uri).catch(() => undefined);
        throw error;
      }
    });
  };
  const check = at("save to", folder, ({ system }) => {
    for (const member of ["openForWriting", "listDirectory", "deleteFile"] as const) having(system, member);
  });
  return check.then(() => save(toUri(folder)));
}

/** Where the files of the last complete `replaceDirectory` are: in `folder`, unless that was killed as it moved them. */
export async function settledDirectory(folder: Uri, name?: string): Promise<string> {
  if (!isWritable(folder)) return toUri(folder);
  const journal = journalOf(folder, name);
  await turns.get(keyOf(journal));
  const isInterrupted = await exists(journal.ready).catch(() => false);
  return isInterrupted ? journal.whole : toUri(folder);
}
