// A thousand small ops on one TensorFlow server: from our client, and from Python's own, in turn.
import { spawn, spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/hosts/programs.ts";
import {
  isIsolated,
  isolated,
  python,
  QUIET_TENSORFLOW,
  startTensorFlowServer,
} from "../scripts/hosts/tensorflow-servers.ts";

const ADDRESS = "127.0.0.1:2222";
const OPS = 1000;
const WARM_UPS = 5;
const SAMPLES = 21;

if (!isIsolated()) {
  const [command, ...args] = isolated([process.execPath, ...process.execArgv, ...process.argv.slice(1)]);
  process.exit(spawnSync(command, args, { stdio: "inherit" }).status ?? 1);
}

const tf: typeof import("eagerflow") = await import(pathToFileURL(join(root, "dist/complete.js")).href);
const server = await startTensorFlowServer(0, [ADDRESS]);
const peer = spawn(python, [join(root, "bench/cluster.py"), ADDRESS, String(OPS)], {
  env: QUIET_TENSORFLOW,
  stdio: ["pipe", "pipe", "inherit"],
});
const answers = createInterface({ input: peer.stdout })[Symbol.asyncIterator]();
const cluster = await tf.connectToCluster({ worker: [ADDRESS] });
const one = tf.device("/job:worker", () => tf.raw.Fill({ dims: [4], value: 1 }));

async function timePython(mode: string): Promise<number> {
  peer.stdin.write(`${mode}\n`);
  const { value, done } = await answers.next();
  if (done) throw new Error("Python's client has failed");
  return Number(value);
}

async function timeOurs(): Promise<number> {
  const start = performance.now();
  using total = tf.tidy(() => {
    let x = one;
    for (let count = 0; count < OPS; count++) x = tf.raw.AddV2({ x, y: one });
    return x;
  });
  if ((await total.data())[0] !== OPS + 1) throw new Error("The sum is wrong");
  return performance.now() - start;
}

const clients = {
  eagerflow: timeOurs,
  Python: () => timePython("sync"),
  "Python, async_scope": () => timePython("async"),
};
const times = Object.keys(clients).map((): number[] => []);
for (let round = 0; round < WARM_UPS + SAMPLES; round++) {
  for (const [position, time] of Object.values(clients).entries()) {
    times[position].push(await time());
    await tf.currentContext().wait();
  }
}
const medians = times.map((samples) => samples.slice(WARM_UPS).sort((a, b) => a - b)[SAMPLES >> 1]);
console.log(`${OPS} dependent ops and one read, median of ${SAMPLES}:`);
for (const [position, name] of Object.keys(clients).entries())
  console.log(`${medians[position].toFixed(1).padStart(9)} ms  ${name}`);
const perRun = (total: number) => (total / (WARM_UPS + SAMPLES)).toFixed(1);
const { requests, roundTrips, bytesSent } = cluster.statistics;
console.log(
  `eagerflow, for each run: ${perRun(requests)} requests, ${perRun(roundTrips)} round trips, ${perRun(bytesSent)} bytes sent`,
);
console.log(`Python's best over eagerflow: ${(Math.min(...medians.slice(1)) / medians[0]).toFixed(2)}x`);
await cluster.close();
for (const child of [peer, server]) child.kill("SIGKILL");
