// A build plugin. The bundler exports each of the shared chunk's 600 bindings as `local as alias`. That list is
// noise that gzip cannot compress, so this exports the declarations themselves, and has the other chunks import those.
import type { ESTree, Plugin, Rolldown } from "vite";
import { importsFrom, nameOf, sharedChunkOf, sidesOf } from "./chunks.ts";
import { declaredBy } from "./syntax.ts";

/** Applies edits that are in order. */
function edit(chunk: Rolldown.OutputChunk, edits: readonly [ESTree.Span, string][]): void {
  for (const [{ start, end }, text] of edits.toReversed()) {
    chunk.code = chunk.code.slice(0, start) + text + chunk.code.slice(end);
  }
}

export function shortExports(): Plugin {
  return {
    name: "short-exports",
    generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
      const shared = sharedChunkOf(chunks);
      if (chunks.some(({ dynamicImports }) => dynamicImports.includes(shared.fileName))) {
        this.error(`The exports of ${shared.fileName} are looked up by name, and cannot be shortened`);
      }
      const { body } = this.parse(shared.code);
      const list = body.at(-1) as ESTree.ExportNamedDeclaration;
      const locals = new Map(list.specifiers.map(({ exported, local }) => [nameOf(exported), nameOf(local)]));
      const wanted = new Set(locals.values());
      const declarations = body.filter((statement) => declaredBy(statement).some((name) => wanted.has(name)));
      const prefixes = declarations.map(({ start }): [ESTree.Span, string] => [{ start, end: start }, "export "]);
      edit(shared, [...prefixes, [list, ""]]);
      for (const chunk of chunks) {
        const specifiers = importsFrom(this.parse(chunk.code), shared).flatMap((statement) => statement.specifiers);
        const edits = specifiers.map((specifier): [ESTree.Span, string] => {
          const [theirs, ours] = sidesOf(specifier);
          return [specifier, `${locals.get(theirs)} as ${ours}`];
        });
        edit(chunk, edits);
      }
    },
  };
}
