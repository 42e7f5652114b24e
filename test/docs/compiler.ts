// The type checker, over the library's source and modules that exist only in memory.
import { join } from "node:path";
import ts from "typescript";
import { root } from "../../scripts/hosts/programs.ts";

function compilerOptions(strict: boolean): ts.CompilerOptions {
  const { config } = ts.readConfigFile(join(root, "tsconfig.base.json"), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  return { ...options, strict, moduleDetection: ts.ModuleDetectionKind.Force, pathsBasePath: root };
}

export function createProgram(
  modules: readonly string[],
  strict = true,
): { program: ts.Program; files: ts.SourceFile[] } {
  const options = compilerOptions(strict);
  const texts = new Map(modules.map((code, index) => [join(root, `docs/snippet-${index}.ts`), code]));
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => texts.get(path) ?? ts.sys.readFile(path);
  const program = ts.createProgram([...texts.keys()], options, host);
  return { program, files: [...texts.keys()].map((path) => program.getSourceFile(path) as ts.SourceFile) };
}

/** Each module's errors, as `TS2304: the message, in: the line`. */
export function typeErrors(modules: readonly string[], strict = true): string[][] {
  const { program, files } = createProgram(modules, strict);
  return files.map((file) =>
    [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map((diagnostic) => {
      const line = file.text.split("\n")[file.getLineAndCharacterOfPosition(diagnostic.start ?? 0).line];
      return `TS${diagnostic.code}: ${ts.flattenDiagnosticMessageText(diagnostic.messageText, " ")}, in: ${line.trim()}`;
    }),
  );
}
