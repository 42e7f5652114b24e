// A user's project with the library in it, built from the working tree without npm.
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { transformSync } from "esbuild";
import { afterAll, beforeAll } from "vitest";
import { root } from "../../scripts/hosts/programs.ts";
import { buildLibrary } from "../../scripts/library.ts";
import { run } from "../hosts/hosts.ts";

/** The project's folder, which is ready for the current suite's tests and lasts as long as they do. */
export function projectWithLibrary(): string {
  const project = mkdtempSync(join(tmpdir(), "eagerflow-project-"));
  afterAll(() => rmSync(project, { recursive: true }));
  beforeAll(async () => {
    const installed = join(project, "node_modules/eagerflow");
    mkdirSync(installed, { recursive: true });
    copyFileSync(join(root, "package.json"), join(installed, "package.json"));
    symlinkSync(join(root, "node_modules/webgpu"), join(project, "node_modules/webgpu"));
    writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module", dependencies: { eagerflow: "*" } }));
    await buildLibrary(join(installed, "dist"));
  });
  return project;
}

/** Runs TypeScript on Node in an empty folder of `project`, and gives what it printed. */
export function runModule(project: string, code: string): Promise<string> {
  const folder = mkdtempSync(join(project, "module-"));
  writeFileSync(join(folder, "main.js"), transformSync(code, { loader: "ts", target: "es2022" }).code);
  return run(folder, [process.execPath, "main.js"]);
}
