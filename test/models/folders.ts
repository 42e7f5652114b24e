import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll } from "vitest";

const made = fileURLToPath(new URL("made", import.meta.url));

export const madeModels: string[] = readdirSync(made).sort();

export function madeModel(name: string): string {
  return join(made, name);
}

/** A source of empty folders, which last as long as the current suite. */
export function scratchFolders(): () => string {
  const root = mkdtempSync(join(tmpdir(), "eagerflow-models-"));
  afterAll(() => rmSync(root, { recursive: true }));
  return () => mkdtempSync(join(root, "folder-"));
}
