// The built package: clusters work on Node and Deno, and leave no trace in what a browser gets.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as esbuild from "esbuild";
import * as vite from "vite";
import { expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { processHosts, run } from "../hosts/hosts.ts";
import { projectWithLibrary } from "../support/installed.ts";

const project = projectWithLibrary();
const GRPC = /node:http2|grpc-status|application\/grpc/;
const filesWithGrpc = (folder) =>
  readdirSync(folder, { recursive: true }).filter(
    (name) => name.endsWith(".js") && GRPC.test(readFileSync(join(folder, name), "utf8")),
  );

const entry = join(project, "app.js");
test.each([
  ["esbuild", (outdir) => esbuild.build({ entryPoints: [entry], outdir, bundle: true, format: "esm" })],
  [
    "Vite",
    (outDir) =>
      vite.build({
        root: project,
        logLevel: "error",
        build: { outDir, minify: false, rolldownOptions: { input: entry } },
      }),
  ],
  ["webpack", (path) => new Promise((resolve) => webpack({ entry, mode: "none", output: { path } }, resolve))],
])("a browser's bundle from %s has no gRPC code", async (name, bundle) => {
  writeFileSync(
    entry,
    `import * as tf from "eagerflow"; import * as c from "eagerflow/capi"; Object.assign(globalThis, { tf, c });`,
  );
  const folder = join(project, name);
  await bundle(folder);
  expect(readdirSync(folder)).not.toEqual([]);
  expect([filesWithGrpc(folder), filesWithGrpc(join(project, "node_modules/eagerflow/dist"))]).toEqual([
    [],
    ["grpc.js"],
  ]);
});

const SERVER = `import * as tf from "eagerflow";
  await tf.init({ device: "CPU", threads: 1 });
  console.log((await tf.startServer({ maxContexts: 1 })).address);`;

/** It never closes the cluster, and yet must exit, and leave the server's one context to the next client. */
const CLIENT = `import process from "node:process";
  import * as tf from "eagerflow";
  await tf.connectToCluster({ worker: [process.argv[2]] });
  const there = tf.range(0, 2_000_000).to("/job:worker");
  const failure = await tf.raw.GatherV2({ params: there, indices: -1, axis: 0 }).data().catch(({ code }) => code);
  console.log(failure, (await there.neg().data()).at(-1));`;

const hosts = { Node: processHosts.Node, Deno: [...processHosts.Deno, "--allow-net=127.0.0.1"] };

test.each(Object.entries(hosts))(
  "a server on %s serves scripts on Node and Deno, which then exit",
  async (_, [command, ...args]) => {
    writeFileSync(join(project, "server.js"), SERVER);
    writeFileSync(join(project, "client.js"), CLIENT);
    const server = spawn(command, [...args, "server.js"], { cwd: project, stdio: ["ignore", "pipe", "inherit"] });
    onTestFinished(() => void server.kill());
    const address = String(await once(server.stdout, "readable").then(() => server.stdout.read())).trim();
    for (const host of Object.values(hosts)) {
      expect(await run(project, [...host, "client.js", address], 40_000)).toBe("INVALID_ARGUMENT -1999999\n");
    }
  },
);
