import { spawnSync } from "node:child_process";
import process from "node:process";
import { findChromium, findProgram } from "./programs.ts";

const INSTALL = "apt-get update -qq && apt-get install -qq --no-install-recommends chromium libvulkan1";

/** Installs Debian's Chromium, which brings the SwiftShader adapter, where we may. Elsewhere it says how to. */
export function ensureChromium(): void {
  if (findChromium()) return;
  const hasApt = findProgram(["apt-get"]) !== undefined;
  if (hasApt && process.getuid?.() === 0) {
    console.log("Installing Chromium, for the browser tests and its software GPU...");
    const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
    spawnSync(INSTALL, { shell: true, env, stdio: ["ignore", "ignore", "inherit"] });
    if (findChromium()) return;
  }
  const remedy = hasApt ? `run: sudo sh -c '${INSTALL}'` : "install Chrome or Chromium, or set CHROMIUM to its path.";
  console.warn(`Chromium was not found. For the browser tests and a software GPU, ${remedy}`);
}
