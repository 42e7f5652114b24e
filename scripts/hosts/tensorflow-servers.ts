// TensorFlow's servers listen on every interface and obey anybody, so they are only started in a network namespace.
import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { root } from "./programs.ts";

const MARK = "EAGERFLOW_ISOLATED";
const NAMESPACES = ["--map-root-user", "--net", "--pid", "--fork", "--kill-child"];

/** TENSORFLOW_PYTHON names a Python that has TensorFlow. */
export const python: string = process.env.TENSORFLOW_PYTHON ?? "python3";
export const QUIET_TENSORFLOW = { ...process.env, TF_CPP_MIN_LOG_LEVEL: "3", TF_ENABLE_ONEDNN_OPTS: "0" };

export function isIsolated(): boolean {
  const addresses = Object.values(networkInterfaces()).flat();
  return process.env[MARK] === "1" && addresses.every((address) => address?.internal);
}

/** Why this machine cannot run a command in isolation, if it cannot. */
export function obstacleToIsolation(): string | undefined {
  const { status, error, stderr } = spawnSync("unshare", [...NAMESPACES, "true"], { encoding: "utf8" });
  return status === 0 ? undefined : `no network namespace can be made: ${error?.message ?? stderr.trim()}`;
}

/** `command`, in namespaces of its own: it has only loopback, and whatever it starts ends with it. */
export function isolated(command: readonly string[]): string[] {
  return ["unshare", ...NAMESPACES, python, join(root, "scripts/hosts/loopback.py"), "env", `${MARK}=1`, ...command];
}

/** Starts one task of the job `worker`, and waits until it listens. */
export async function startTensorFlowServer(task: number, addresses: readonly string[]): Promise<ChildProcess> {
  if (!isIsolated()) throw new Error("TensorFlow's servers may only be started in a network namespace");
  const args = [join(root, "examples/cluster/server.py"), String(task), ...addresses];
  const server = spawn(python, args, { env: QUIET_TENSORFLOW, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(server, "exit").then(() => Promise.reject(new Error(`${python} could not start a server`)));
  await Promise.race([once(server.stdout, "data"), ended]);
  return server;
}
