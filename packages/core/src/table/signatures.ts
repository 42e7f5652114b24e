// Ops whose code has yet to load. The build generates the calls of `declareOps`.
import { defineChunk } from "./chunks.ts";
import type { SignatureEntry } from "./definition.ts";
import { registerOp } from "./registry.ts";

function ignore(): void {}

/** Adds ops to the table by their signatures. `importOps` defines them in full, which fills those in. */
export function declareOps(
  purpose: string,
  importOps: () => Promise<unknown>,
  signatures: Record<string, SignatureEntry>,
): void {
  const withOps = defineChunk(purpose, importOps);
  const load = async () => withOps(ignore);
  for (const [name, signature] of Object.entries(signatures)) registerOp(name, { ...signature, load, shape: ignore });
}
