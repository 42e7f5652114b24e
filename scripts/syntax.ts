// Names in a parsed module.
import type { ESTree } from "vite";

export type Statement = ESTree.Program["body"][number];

export function* nodesOf(node: unknown): Generator<ESTree.Node> {
  if (typeof node !== "object" || node === null) return;
  if ("type" in node) yield node as ESTree.Node;
  for (const [key, child] of Object.entries(node)) {
    const isLabel = (key === "property" || key === "key") && !(node as { computed?: boolean }).computed;
    if (!isLabel) yield* nodesOf(child);
  }
}

/** Local names count too. */
export function namesIn(node: unknown): string[] {
  return Array.from(nodesOf(node)).flatMap((each) => (each.type === "Identifier" ? each.name : []));
}

export function declaredBy(statement: Statement): string[] {
  if (statement.type === "VariableDeclaration") return statement.declarations.flatMap(({ id }) => namesIn(id));
  if (statement.type === "ImportDeclaration") return statement.specifiers.map(({ local }) => local.name);
  return "id" in statement ? namesIn(statement.id) : [];
}
