// Installs the peers, builds the library, and bundles the harness into dist/, where every host can load it.
import { execSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "../scripts/hosts/programs.ts";
import { buildLibrary } from "../scripts/library.ts";
import manifest from "./package.json" with { type: "json" };

const bench = join(root, "bench");

function installedVersion(name: string): string | undefined {
  const file = join(bench, "node_modules", name, "package.json");
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")).version : undefined;
}

if (Object.entries(manifest.dependencies).some(([name, version]) => installedVersion(name) !== version)) {
  execSync("npm install --prefix . --no-package-lock --ignore-scripts --no-audit --no-fund", {
    cwd: bench,
    stdio: "inherit",
  });
}

await buildLibrary();

rmSync(join(bench, "dist"), { recursive: true, force: true });
await build({
  absWorkingDir: bench,
  entryPoints: ["src/child.ts", "src/cell.ts", "src/**/main.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  // The peers load as their users load them, and the rest must not be needed on an offline machine.
  external: [...Object.keys(manifest.dependencies), "playwright-core", "webgpu", "node:*"],
  format: "esm",
  target: "es2022",
});
