// Puts the library, bundled as one script, into the module from which workers start.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { Plugin } from "vite";

const inProject = (path: string): string => fileURLToPath(new URL(`../${path}`, import.meta.url));

async function bundleWorker(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [inProject("src/worker/main.ts")],
    tsconfig: inProject("tsconfig.base.json"),
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    globalName: "eagerflowWorker",
    target: "es2022",
    // Imports become calls of a `require` that the starter supplies, since text has no place to import from.
    supported: { "dynamic-import": false },
    external: ["webgpu", "node:*"],
    plugins: [
      {
        name: "leave out other devices",
        setup(bundler) {
          // A worker only serves. The clients of workers and clusters would be dead weight in it.
          const isClient = /\/(workers|cluster|parallel)\/index\.ts$/;
          bundler.onResolve({ filter: isClient }, ({ kind, path }) =>
            kind === "dynamic-import" ? { path, external: true } : undefined,
          );
        },
      },
    ],
  });
  return outputFiles[0].text;
}

export function workerSource(): Plugin {
  const holder = inProject("packages/core/src/workers/bundled.ts");
  return {
    name: "worker-source",
    enforce: "pre",
    async load(id) {
      if (id.replaceAll("\\", "/") !== holder.replaceAll("\\", "/")) return undefined;
      return `export const workerSource: string | undefined = ${JSON.stringify(await bundleWorker())};`;
    },
  };
}
