// Builds the package.
import { join } from "node:path";
import { build, type Rolldown } from "vite";
import { root } from "./hosts/programs.ts";

export const dist = join(root, "dist");

/** Writes the JavaScript into `outDir`, without types, and gives its chunks. */
export async function buildLibrary(outDir: string = dist): Promise<Rolldown.OutputChunk[]> {
  const result = await build({ root, logLevel: "warn", build: { outDir, emptyOutDir: true } });
  const [{ output }] = [result].flat() as Rolldown.RolldownOutput[];
  return output.filter((file) => file.type === "chunk");
}
