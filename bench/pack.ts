// Writes eagerflow-gpu.tar.xz, with all that a Linux machine with a GPU driver and no network needs to run the
// conformance suite and the benchmark: Node, Dawn, the Vulkan and EGL loaders, the library, the peers and the cases.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { build } from "esbuild";
import { root } from "../scripts/hosts/programs.ts";
import { readCases } from "../test/conformance/cases.ts";

const NAME = "eagerflow-gpu";
const MAX_BYTES = 64 << 20;
/** NVIDIA's Vulkan driver needs the EGL ones too, even with no display. */
const LOADERS = ["vulkan.so.1", "EGL.so.1", "GLdispatch.so.0", "OpenGL.so.0", "GL.so.1", "GLX.so.0", "GLESv2.so.2"];

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

if (process.platform !== "linux") fail("The bundle carries this machine's Node and loaders, so pack it on Linux.");
if (Reflect.get(process.config.variables, "node_shared")) fail("This Node needs libnode; use a build from nodejs.org.");
const installed = execFileSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" }).match(/\/\S+$/gm) ?? [];
const loaders = LOADERS.map((name) => {
  const file = installed.find((path) => path.endsWith(`/lib${name}`));
  return [
    `lib/lib${name}`,
    file ?? fail(`lib${name} is missing: install libvulkan1 libegl1 libopengl0 libgl1 libgles2`),
  ];
});

const bench = join(root, "bench");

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

const dawn = ["package.json", "index.js", "LICENSE.md", `dist/linux-${process.arch}`];
const fromCheckout = [
  "dist",
  "test/conformance/cases",
  ...[...files].map((file) => `bench/${file}`),
  ...dawn.map((file) => `node_modules/webgpu/${file}`),
];
const contents = [
  ...fromCheckout.map((file) => [file, join(root, file)]),
  ...loaders,
  ["bin/node", process.execPath],
  ["run", join(bench, "run-offline.sh")],
];

const scratch = mkdtempSync(join(tmpdir(), `${NAME}-`));
const folder = join(scratch, NAME);
const archive = join(bench, `${NAME}.tar.xz`);
try {
  const isNeeded = (file: string) => !/\.(map|d\.c?ts)$/.test(file);
  for (const [to, from] of contents)
    cpSync(from, join(folder, to), { recursive: true, dereference: true, filter: isNeeded });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  writeFileSync(join(folder, "families.json"), JSON.stringify([...readCases({}).keys()]));
  await build({
    absWorkingDir: root,
    entryPoints: {
      offline: "bench/src/offline.ts",
      conformance: "test/conformance/cli.ts",
      schedules: "test/gpu/cli.ts",
    },
    outdir: join(folder, "bench/dist"),
    bundle: true,
    splitting: true,
    platform: "node",
    external: ["webgpu", "playwright-core", "@tensorflow/*", "@jax-js/*", "onnxruntime-*"],
    format: "esm",
    target: "es2022",
  });
  const env = { ...process.env, XZ_OPT: "-T0 -2" };
  execFileSync("tar", ["-cJf", archive, NAME], { cwd: scratch, env, stdio: "inherit" });
} finally {
  rmSync(scratch, { recursive: true });
}
const { size } = statSync(archive);
if (size > MAX_BYTES) fail(`${archive} has ${size} bytes, which is over 64 MiB.`);
console.log(`Wrote ${archive} (${(size / 2 ** 20).toFixed(1)} MiB). On the GPU machine:`);
console.log(`  tar -xf ${NAME}.tar.xz && ${NAME}/run`);
