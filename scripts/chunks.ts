// What the build's plugins and the size check know of the bundle's chunks.
import type { ESTree, Rolldown } from "vite";

/** For each device, a file of the chunk that `init` loads for it. */
export const BACKENDS = { CPU: "kernels-cpu/src/wasm-backend.ts", GPU: "kernels-wgsl/src/device/backend.ts" };

/** The chunk that has the runtime, and that every other one imports. */
export function sharedChunkOf(chunks: readonly Rolldown.OutputChunk[]): Rolldown.OutputChunk {
  return chunks.filter(({ isEntry }) => !isEntry).sort((a, b) => b.exports.length - a.exports.length)[0];
}

export type Specifier = ESTree.ImportSpecifier | ESTree.ExportSpecifier;

export const nameOf = (node: ESTree.ModuleExportName | ESTree.BindingIdentifier): string =>
  node.type === "Literal" ? node.value : node.name;

/** The statements of `program` that import from `chunk`, or export from it. */
export function importsFrom(program: ESTree.Program, chunk: Rolldown.OutputChunk) {
  const found = program.body.filter((each) => "source" in each && each.source?.value === `./${chunk.fileName}`);
  return found as unknown as (ESTree.Span & { type: string; specifiers: Specifier[] })[];
}

/** The name in the other chunk, and the name in this one. */
export function sidesOf(specifier: Specifier): string[] {
  const isExport = specifier.type === "ExportSpecifier";
  return (isExport ? [specifier.local, specifier.exported] : [specifier.imported, specifier.local]).map(nameOf);
}
