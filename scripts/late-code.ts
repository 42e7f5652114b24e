// A build plugin. The bundler places whole files, so the shared chunk holds functions that only on-demand chunks call.
// This moves them to a chunk of their own, and lets the source stay arranged by topic.
import { createHash } from "node:crypto";
import { type ESTree, minifySync, type Plugin, type Rolldown } from "vite";
import { BACKENDS, importsFrom, nameOf, type Specifier, sharedChunkOf, sidesOf } from "./chunks.ts";
import { declaredBy, namesIn, nodesOf, type Statement } from "./syntax.ts";

/** Calls that only build a value. */
const PURE_FUNCTIONS = ["scalarFunction", "extend"];

function isPure(node: ESTree.Node | null): boolean {
  if (node?.type === "ArrayExpression") return node.elements.every(isPure);
  if (node?.type === "ObjectExpression") return node.properties.every((each) => "value" in each && isPure(each.value));
  if (node?.type === "UnaryExpression") return isPure(node.argument);
  if (node?.type === "CallExpression") return PURE_FUNCTIONS.includes(namesIn(node.callee).join());
  return node !== null && /^(Literal|Identifier|(Arrow)?FunctionExpression)$/.test(node.type);
}

function assignedBy(statement: Statement): string[] {
  return Array.from(nodesOf(statement)).flatMap((node) => {
    const target = node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" && node.argument;
    return target && target.type !== "MemberExpression" ? namesIn(target) : [];
  });
}

/** The statements that nothing needs but the importers of names outside `wanted`. */
function lateStatements(statements: readonly Statement[], wanted: readonly string[]): Statement[] {
  const declarers = new Map(statements.flatMap((each) => declaredBy(each).map((name) => [name, each] as const)));
  const isMovable = (each: Statement) =>
    (each.type === "FunctionDeclaration" ||
      (each.type === "VariableDeclaration" && each.declarations.every(({ init }) => isPure(init)))) &&
    !assignedBy(each).some((name) => declarers.has(name));
  const early = new Set([
    ...statements.filter((each) => !isMovable(each)),
    ...wanted.map((name) => declarers.get(name)),
  ]);
  // A set's iterator also visits what is added on the way.
  for (const statement of early) for (const name of namesIn(statement)) early.add(declarers.get(name));
  return statements.filter((each) => !early.has(each));
}

export function lateCode(): Plugin {
  return {
    name: "late-code",
    generateBundle(_, bundle) {
      const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
      const shared = sharedChunkOf(chunks);
      const { body } = this.parse(shared.code);
      const { specifiers } = body.at(-1) as ESTree.ExportNamedDeclaration;
      const locals = new Map(specifiers.map(({ exported, local }) => [nameOf(exported), nameOf(local)]));
      const importsOf = (chunk: Rolldown.OutputChunk) => importsFrom(this.parse(chunk.code), shared);
      const localOf = (specifier: Specifier) => locals.get(sidesOf(specifier)[0]) as string;
      const isEarly = ({ fileName, moduleIds }: Rolldown.OutputChunk) =>
        fileName === "index.js" || Object.values(BACKENDS).some((file) => moduleIds.some((id) => id.endsWith(file)));
      const wanted = chunks
        .filter(isEarly)
        .flatMap(importsOf)
        .flatMap((each) => each.specifiers.map(localOf));

      const statements = body.slice(0, -1);
      const late = lateStatements(statements, wanted);
      const early = statements.filter((each) => !late.includes(each));
      const [lateNames, earlyNames] = [late, early].map((some) => new Set(some.flatMap(declaredBy)));
      const borrowed = [...new Set(namesIn(late))].filter((name) => earlyNames.has(name));
      const textOf = (some: readonly ESTree.Span[], code = shared.code) =>
        some.map(({ start, end }) => code.slice(start, end));
      const exportsOf = (names: Set<string>) => textOf(specifiers.filter(({ local }) => names.has(nameOf(local))));

      const imports = `import {${borrowed.map((name) => `late$${name} as ${name}`)}} from "./${shared.fileName}";`;
      const lateCode = [imports, ...textOf(late), `export {${exportsOf(lateNames)}};`].join("\n");
      const lateFile = `late-${createHash("sha256").update(lateCode).digest("base64url").slice(0, 8)}.js`;
      const lent = borrowed.map((name) => `${name} as late$${name}`);
      shared.code = [...textOf(early), `export {${[...exportsOf(earlyNames), ...lent]}};`].join("\n");

      for (const chunk of chunks) {
        for (const { type, start, end, specifiers: all } of importsOf(chunk).reverse()) {
          const moved = all.filter((specifier) => lateNames.has(localOf(specifier)));
          if (moved.length === 0) continue;
          const keyword = type === "ImportDeclaration" ? "import" : "export";
          const kept = all.filter((specifier) => !moved.includes(specifier));
          const [keptText, movedText] = [kept, moved].map((some) => `${keyword} {${textOf(some, chunk.code)}} from`);
          const replacement = `${keptText} "./${shared.fileName}"; ${movedText} "./${lateFile}";`;
          chunk.code = chunk.code.slice(0, start) + replacement + chunk.code.slice(end);
          chunk.imports = [...chunk.imports, lateFile];
        }
        chunk.code = minified(chunk.code);
      }
      this.emitFile({ type: "prebuilt-chunk", fileName: lateFile, code: minified(lateCode) });
    },
  };
}

function minified(source: string): string {
  const options = { module: true, compress: { target: "es2022" }, mangle: { toplevel: true } };
  // The minifier drops the comments that tell an app's bundler to leave a computed import alone.
  const hinted = "import(/* @vite-ignore */ /* webpackIgnore: true */ ";
  return minifySync("chunk.js", source, options).code.replace(/\bimport\((?=[\w$]+\))/g, hinted);
}
