// A build plugin. The bundler exports each of the shared chunk's 600 bindings as `local as alias`. The aliases are
// noise that gzip cannot compress, so this drops them and has the other chunks import the local names.
import type { ESTree, Plugin, Rolldown } from "vite";

const nameOf = (node: ESTree.ModuleExportName | ESTree.BindingIdentifier): string =>
  node.type === "Literal" ? node.value : node.name;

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
      const [shared] = chunks.filter(({ isEntry }) => !isEntry).sort((a, b) => b.exports.length - a.exports.length);
      if (chunks.some(({ dynamicImports }) => dynamicImports.includes(shared.fileName))) {
        this.error(`The exports of ${shared.fileName} are looked up by name, and cannot be shortened`);
      }
      const list = this.parse(shared.code).body.at(-1) as ESTree.ExportNamedDeclaration;
      const locals = new Map(list.specifiers.map(({ exported, local }) => [nameOf(exported), nameOf(local)]));
      edit(shared, [[list, `export{${[...new Set(locals.values())].sort()}}`]]);
      for (const chunk of chunks) {
        const edits = this.parse(chunk.code).body.flatMap((statement) => {
          if (!("source" in statement) || statement.source?.value !== `./${shared.fileName}`) return [];
          return (statement as ESTree.ImportDeclaration | ESTree.ExportNamedDeclaration).specifiers.map(
            (specifier): [ESTree.Span, string] => {
              const [theirs, ours] =
                specifier.type === "ExportSpecifier"
                  ? [specifier.local, specifier.exported]
                  : [(specifier as ESTree.ImportSpecifier).imported, specifier.local];
              return [specifier, `${locals.get(nameOf(theirs))} as ${nameOf(ours)}`];
            },
          );
        });
        edit(chunk, edits);
      }
    },
  };
}
