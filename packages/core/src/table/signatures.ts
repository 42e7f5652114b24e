// Ops whose code has yet to load. The build generates the calls of these functions.
import { defineChunk } from "./chunks.ts";
import type { SignatureEntry } from "./definition.ts";
import { announcedOps, registerOp } from "./registry.ts";

function ignore(): void {}

/** Adds ops to the table by their signatures. `importOps` defines them in full, which fills those in. */
export function declareOps(
  purpose: string,
  importOps: () => Promise<unknown>,
  signatures: Record<string, SignatureEntry>,
): void {
  const withOps = defineChunk(purpose, importOps);
  const load = async () => withOps(ignore);
  for (const [name, signature] of Object.entries(signatures)) registerOp(name, { shape: ignore, ...signature, load });
}

/** Makes ops known by name alone. Looking one up fails until `importOps` has defined it. */
export function announceOps(purpose: string, importOps: () => Promise<unknown>, names: readonly string[]): void {
  const { ifLoaded } = defineChunk(purpose, importOps);
  for (const name of names) announcedOps.set(name, ifLoaded);
}
