// Where files that need not last can go.
import { hasLocalFiles } from "./paths.ts";

/** The system's; or in a browser, one in memory. */
export function temporaryDirectory(): string {
  return hasLocalFiles() ? process.getBuiltinModule("node:os").tmpdir() : "ram://";
}

/** A path that no other call gives. On a disk it is an empty file, which only this user can open. */
export function newTemporaryFile(extension: string): string {
  const name = `eagerflow-${crypto.getRandomValues(new BigUint64Array(2)).join("")}${extension && `.${extension}`}`;
  if (!hasLocalFiles()) return temporaryDirectory() + name;
  const path = `${temporaryDirectory()}/${name}`;
  process.getBuiltinModule("node:fs").writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  return path;
}
