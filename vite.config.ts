import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import tsconfig from "./tsconfig.base.json" with { type: "json" };

/** The workspace's import names, read from the compiler's `paths` so that they are written once. */
const alias = Object.entries(tsconfig.compilerOptions.paths).map(([name, [path]]) => ({
  find: new RegExp(`^${name.replace("*", "(.+)")}$`),
  replacement: fileURLToPath(new URL(path, import.meta.url)).replace("*", () => "$1"),
}));

/** The built package.json hides the code for clusters from the bundlers of browsers, so it needs a name that does not change. */
function chunkFileNames({ facadeModuleId }: { facadeModuleId?: string | null }): string {
  return facadeModuleId?.endsWith("remote/grpc/index.ts") ? "grpc.js" : "[name]-[hash].js";
}

export default defineConfig({
  resolve: { alias },
  oxc: { target: "es2022" },
  build: {
    target: "es2022",
    lib: {
      entry: {
        index: "src/index.ts",
        complete: "src/complete.ts",
        capi: "src/capi.ts",
        notebook: "src/notebook.ts",
        extend: "src/extend.ts",
      },
      formats: ["es"],
    },
    rolldownOptions: {
      external: ["webgpu", /^node:/],
      output: { chunkFileNames },
      treeshake: { manualPureFunctions: ["attr"] },
      checks: { bundlerTimings: false },
    },
  },
});
