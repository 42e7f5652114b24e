// Builds the demo as a folder of static files, and serves it.
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { build, type Plugin } from "esbuild";
import { type PreviewServer, preview } from "vite";
import bench from "../bench/package.json" with { type: "json" };
import { root } from "../scripts/hosts/programs.ts";
import { CROSS_ORIGIN_ISOLATION } from "../scripts/hosts/server.ts";
import { buildLibrary } from "../scripts/library.ts";

/** The site runs the built package, as a user's page would. */
const builtLibrary: Plugin = {
  name: "built-library",
  setup: ({ onResolve }) =>
    onResolve({ filter: /^eagerflow$/ }, () => ({ path: "./library/index.js", external: true })),
};

export async function buildSite(folder: string): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  await buildLibrary(join(folder, "library"));
  await build({
    absWorkingDir: join(root, "demo/src"),
    entryPoints: { index: "index.html", style: "style.css", page: "page/main.ts", worker: "worker/main.ts" },
    outdir: folder,
    loader: { ".html": "copy" },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    target: "es2022",
    // The benchmark imports a peer only to measure it, which the demo never does.
    external: [...Object.keys(bench.dependencies), "node:*"],
    plugins: [builtLibrary],
  });
  const digits = join(root, "examples/digits");
  writeFileSync(join(folder, "digits.csv"), gunzipSync(readFileSync(join(digits, "digits.csv.gz"))));
  cpSync(join(digits, "saved-model"), join(folder, "sample-model"), { recursive: true });
}

/** Listens on `port`, or on the next one that is free. */
export function serveSite(folder: string, port: number): Promise<PreviewServer> {
  return preview({
    configFile: false,
    appType: "mpa",
    build: { outDir: folder },
    preview: { host: "127.0.0.1", port, headers: CROSS_ORIGIN_ISOLATION },
  });
}
