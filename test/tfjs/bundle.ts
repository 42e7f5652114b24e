// Bundles TensorFlow.js's own tests from its npm package, with this library in the place of its code.
import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";

const source = dirname(createRequire(import.meta.url).resolve("@tensorflow/tfjs-core"));

/** Tests of its internals. */
const NOT_APPLICABLE = /(_util|\/rand|\/operation)_test\.js$/;

/** Its modules that stand for the library. */
const LIBRARY =
  /^(|index|tensor|ops\/(ops|scalar|tensor[123]d|gather_nd|ensure_shape|bitwise_and)|optimizers\/(sgd_)?optimizer)$/;

export const OP_SUITES: string[] = ["ops", "optimizers"]
  .flatMap((folder) =>
    readdirSync(join(source, folder), { recursive: true }).map((file) => `${folder}/${file}`.replaceAll("\\", "/")),
  )
  .filter((file) => file.endsWith("_test.js") && !NOT_APPLICABLE.test(file))
  .sort();

export const CORE_SUITES: string[] = ["tensor", "variable", "gradients", "buffer"].map((name) => `${name}_test.js`);

/** What the tests and their assertions ask of TensorFlow.js's internals. */
function standIns(library: string): Record<string, string> {
  const quoted = JSON.stringify(pathToFileURL(library).href);
  return {
    library: `
      import { engine as ownEngine, memory } from ${quoted};
      export * from ${quoted};
      const standIn = { floatPrecision: () => 32, epsilon: () => 1e-7, numDataIds: () => memory().numTensors };
      export * as test_util from "./test_util";
      export const backend = () => standIn;
      export const engine = () => ({ ...ownEngine(), backend: standIn });`,
    engine: "export const ENGINE = { backend: { floatPrecision: () => 32 } };",
    environment: `
      const encode = (text) => new TextEncoder().encode(text);
      const decode = (bytes) => new TextDecoder().decode(bytes);
      export const env = () => ({ getBool: () => false, platform: { encode, decode } });`,
    jasmine_util: `
      export const ALL_ENVS = {}, NODE_ENVS = {}, SYNC_BACKEND_ENVS = {}, BROWSER_ENVS = {};
      export function describeWithFlags(name, environments, tests) {
        if (environments !== BROWSER_ENVS) describe(name, () => tests({ name: "cpu", backendName: "cpu" }));
      }`,
  };
}

function substitute(library: string): Plugin {
  const modules = standIns(library);
  return {
    name: "substitute",
    setup(builder) {
      builder.onResolve({ filter: /^file:/ }, ({ path }) => ({ path, external: true }));
      builder.onResolve({ filter: /^\./ }, ({ path, resolveDir, importer }) => {
        const name = relative(source, resolve(resolveDir, path)).replaceAll("\\", "/");
        const isForTests = importer.endsWith("test.js") || importer.endsWith("image_test_util.js");
        const key = isForTests && LIBRARY.test(name) ? "library" : name;
        return key in modules ? { path: key, namespace: "stand-in" } : undefined;
      });
      builder.onLoad({ filter: /./, namespace: "stand-in" }, ({ path }) => ({
        contents: modules[path],
        resolveDir: source,
      }));
    },
  };
}

/** Writes to `outfile` a module that declares `suites` when it is imported. */
export async function bundle(suites: readonly string[], library: string, outfile: string): Promise<void> {
  await build({
    stdin: { contents: suites.map((file) => `import "./${file}";`).join("\n"), resolveDir: source },
    bundle: true,
    format: "esm",
    // The package says that its files have no side effects, and declaring a test is one.
    ignoreAnnotations: true,
    external: ["crypto"],
    logLevel: "error",
    plugins: [substitute(library)],
    outfile,
  });
}
