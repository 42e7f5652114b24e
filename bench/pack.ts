// Writes offline.tgz: the bundled harness, and the files of the peers that `--host node` loads.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const bench = fileURLToPath(new URL(".", import.meta.url));

// TensorFlow.js is CommonJS, so loading it shows which files it needs.
const require = createRequire(import.meta.url);
for (const name of ["tfjs", "tfjs-backend-wasm", "tfjs-backend-webgpu"]) require(`@tensorflow/${name}`);
const required = Object.keys(require.cache).map((file) => file.slice(file.indexOf("node_modules")));

const onnxruntime = [
  "ort.webgpu.min.mjs",
  "ort.node.min.mjs",
  ...[".mjs", ".wasm", ".asyncify.mjs", ".asyncify.wasm"].map((ending) => `ort-wasm-simd-threaded${ending}`),
];
const imported = [
  "@tensorflow/tfjs-backend-wasm/dist/tfjs-backend-wasm-simd.wasm",
  "@jax-js/jax/dist",
  "onnxruntime-common/dist/esm",
  ...onnxruntime.map((file) => `onnxruntime-web/dist/${file}`),
].map((file) => `node_modules/${file}`);

const files = new Set(["dist", ...required.filter((file) => existsSync(join(bench, file))), ...imported]);
for (const file of [...files]) {
  for (let folder = dirname(file); folder !== "."; folder = dirname(folder)) {
    const manifest = join(folder, "package.json");
    if (existsSync(join(bench, manifest))) files.add(manifest);
  }
}
execFileSync("tar", ["-czf", "offline.tgz", ...files], { cwd: bench, stdio: "inherit" });
console.log(`Wrote ${join(bench, "offline.tgz")}`);
