import { readdirSync } from "node:fs";
import { fileSystemOf } from "@eagerflow/core/io";
import * as tf from "eagerflow";
import { expect, test } from "vitest";
import { status } from "../support/index.ts";
import { temporaryFolder } from "./support.ts";

const { io } = tf;
const CHANGES = ["openForWriting", "createDirectory", "deleteFile", "deleteDirectory", "rename", "copy", "link"];
let schemeCount = 0;

/** A scheme for the local files, without the members in `lacks`, at whose changes `isFailing` is asked. */
function unreliable(lacks: string[], isFailing: () => boolean, extras = {}): string {
  const local = fileSystemOf("/");
  const guard =
    (operation) =>
    async (...given: unknown[]) => {
      if (isFailing()) throw new tf.StatusError("RESOURCE_EXHAUSTED", "the disk is full");
      const result = await operation(...given);
      return result?.append ? { ...result, append: guard(result.append) } : result;
    };
  const changes = CHANGES.map((name) => [name, lacks.includes(name) ? undefined : guard(local[name])]);
  const scheme = `unreliable${schemeCount++}`;
  tf.registerFileSystem(scheme, { ...local, ...Object.fromEntries(changes), translateName: undefined, ...extras });
  return scheme;
}

function save(folder: string, version: string): Promise<void> {
  return io.replaceDirectory(folder, async (temporary) => {
    for (const path of ["graph", "variables/data", "variables/index"])
      await io.writeFile(`${temporary}/${path}`, version);
  });
}

async function load(folder: string): Promise<string> {
  const settled = await io.settledDirectory(folder);
  return String(
    await Promise.all(["graph", "variables/data", "variables/index"].map((path) => io.readText(`${settled}/${path}`))),
  );
}

test.each([[[]], [["link", "rename", "copy"]]])(
  "a save that is killed at any step leaves one version whole, on a file system without %j",
  async (lacks) => {
    const seen = new Set<string>();
    for (let steps = 0, isDone = false; !isDone; steps++) {
      const folder = temporaryFolder();
      await save(folder, "old");
      let left = steps;
      await save(`${unreliable(lacks, () => left-- <= 0)}://${folder}`, "new").catch(() => undefined);
      isDone = left >= 0;
      seen.add(await load(folder));
      await save(folder, "next");
      expect([await load(folder), readdirSync(folder).sort()]).toEqual(["next,next,next", ["graph", "variables"]]);
    }
    expect([...seen]).toEqual(["old,old,old", "new,new,new"]);
  },
);

test("a checkpoint's save that meets one failure either reports it and changes nothing, or succeeds", async () => {
  const outcomes = new Set<string>();
  for (let step = 0, isDone = false; !isDone; step++) {
    const [folder, value] = [temporaryFolder(), tf.variable([1])];
    await tf.saveCheckpoint(`${folder}/weights`, { value });
    let left = step;
    const saving = tf.saveCheckpoint(`${unreliable([], () => left-- === 0)}://${folder}/weights`, {
      value: tf.tensor([2]),
    });
    const outcome = await saving.catch((error) => error.code);
    isDone = left >= 0;
    await tf.restoreCheckpoint(`${folder}/weights`, { value });
    outcomes.add(`${outcome ?? "OK"} ${await value.array()}`);
  }
  expect([...outcomes].sort()).toEqual(["OK 2", "RESOURCE_EXHAUSTED 1"]);
});

test("a failure of the writer leaves no trace", async () => {
  const folder = temporaryFolder();
  await save(`${folder}/old`, "old");
  const write = async (temporary: string) => {
    await io.writeFile(`${temporary}/graph`, "new");
    throw new Error("no more");
  };
  for (const name of ["old", "new"])
    await expect(io.replaceDirectory(`${folder}/${name}`, write)).rejects.toThrow("no more");
  expect([readdirSync(folder), readdirSync(`${folder}/old`).length, await load(`${folder}/old`)]).toEqual([
    ["old"],
    2,
    "old,old,old",
  ]);
});

test("other files stay, unless they are obsolete, and a directory is never overwritten", async () => {
  const folder = temporaryFolder();
  for (const path of ["notes", "variables/stale", "graph/kept"]) await io.writeFile(`${folder}/${path}`, "");
  await expect(save(folder, "new")).rejects.toEqual(status("FAILED_PRECONDITION", "graph: it is a directory"));
  const isObsolete = (path: string) => path.startsWith("variables");
  await io.replaceDirectory(folder, (temporary) => io.writeFile(`${temporary}/variables/data`, ""), { isObsolete });
  expect(readdirSync(folder, { recursive: true }).sort()).toEqual([
    "graph",
    "graph/kept",
    "notes",
    "variables",
    "variables/data",
  ]);
});

test("a file system with transactions has the files join one before they move", async () => {
  const [folder, calls] = [temporaryFolder(), [] as string[]];
  const startTransaction = () => ({
    add: (path: string) => calls.push(`${path.slice(folder.length)} ${readdirSync(folder).includes("graph")}`),
    end: () => calls.push(`end ${readdirSync(folder).includes("graph")}`),
  });
  await save(`${unreliable([], () => false, { startTransaction })}://${folder}`, "new");
  expect(calls).toEqual(["/variables/data false", "/variables/index false", "/graph false", "end true"]);
});
