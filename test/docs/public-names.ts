// Walks what the package's entries export.
import ts from "typescript";
import manifest from "../../package.json" with { type: "json" };
import { createProgram } from "./compiler.ts";

export interface PublicName {
  /** Such as `eagerflow.image.resizeBilinear`. */
  path: string;
  file: string;
  isDocumented: boolean;
  examples: string[];
}

const isHidden = (member: ts.Symbol): boolean =>
  /^(#|__)/.test(member.name) ||
  member.name === "prototype" ||
  member.getJsDocTags().some(({ name }) => name === "internal") ||
  (member.declarations ?? []).some(
    (each) => ts.getCombinedModifierFlags(each) & ts.ModifierFlags.NonPublicAccessibilityModifier,
  );

/** Every export, what its namespaces export, and the members of its classes. */
export function publicNames(): PublicName[] {
  const entries = Object.keys(manifest.exports)
    .filter((key) => !key.endsWith(".json"))
    .map((key) => manifest.name + key.slice(1));
  const { program, files } = createProgram(entries.map((entry) => `export * from "${entry}";`));
  const checker = program.getTypeChecker();
  const names: PublicName[] = [];
  const seen = new Set<ts.Symbol>();

  function hasComment(symbol: ts.Symbol | undefined): boolean {
    if (symbol === undefined) return false;
    // The compiler does not attach the comment on `export * as name` to the name.
    const statement = symbol.declarations?.find(ts.isNamespaceExport)?.parent;
    if (statement) return ts.getJSDocCommentsAndTags(statement).length > 0;
    if (symbol.getDocumentationComment(checker).length > 0) return true;
    return Boolean(symbol.flags & ts.SymbolFlags.Alias) && hasComment(checker.getImmediateAliasedSymbol(symbol));
  }

  function visit(exported: ts.Symbol, parent: string): void {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    const source = symbol.declarations?.[0].getSourceFile();
    if (seen.has(symbol) || !source || source.isDeclarationFile) return;
    seen.add(symbol);
    const path = `${parent}.${exported.name}`;
    const isDocumented = hasComment(exported);
    const tags = symbol.getJsDocTags(checker).filter(({ name }) => name === "example");
    names.push({
      path,
      file: source.fileName,
      isDocumented,
      examples: tags.map(({ text }) => ts.displayPartsToString(text)),
    });

    if (symbol.flags & ts.SymbolFlags.Module) for (const each of checker.getExportsOfModule(symbol)) visit(each, path);
    if (symbol.flags & ts.SymbolFlags.Class) {
      const members = [...(symbol.members?.values() ?? []), ...(symbol.exports?.values() ?? [])];
      const isMember = (each: ts.Symbol) => each.flags & ts.SymbolFlags.ClassMember && !isHidden(each);
      for (const each of members.filter(isMember)) visit(each, path);
    }
  }

  for (const [index, file] of files.entries()) {
    const entry = checker.getSymbolAtLocation(file) as ts.Symbol;
    for (const each of checker.getExportsOfModule(entry)) visit(each, entries[index]);
  }
  return names;
}
