import { spawnSync } from "node:child_process";
import process from "node:process";
import { findProgram } from "./programs.ts";

export interface DebianProgram {
  readonly name: string;
  readonly packages: string;
  readonly purpose: string;
  find(): string | undefined;
  /** What to do on a system without apt. */
  readonly otherwise: string;
}

/** Installs a program that is missing, where we may. Elsewhere it says how to. */
export function installFromDebian({ name, packages, purpose, find, otherwise }: DebianProgram): void {
  if (find()) return;
  const command = `apt-get update -qq && apt-get install -qq --no-install-recommends ${packages}`;
  const hasApt = findProgram(["apt-get"]) !== undefined;
  if (hasApt && process.getuid?.() === 0) {
    console.log(`Installing ${name}, for ${purpose}...`);
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    spawnSync(command, { shell: true, env, stdio: ["ignore", "ignore", "inherit"] });
    if (find()) return;
  }
  console.warn(`${name} was not found. For ${purpose}, ${hasApt ? `run: sudo sh -c '${command}'` : `${otherwise}.`}`);
}
