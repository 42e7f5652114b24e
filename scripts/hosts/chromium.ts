import type { Browser } from "playwright-core";
import { findChromium } from "./programs.ts";

/** The browser reaches 127.0.0.1 and nothing else. */
const OFFLINE_FLAGS = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Headless Chromium has no adapter without the first, and a software adapter can be slow enough to need the second. */
export const WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--disable-gpu-watchdog"];

/** Puts the compositor on SwiftShader too. Without these, drawing on a WebGPU canvas loses a software device. */
export const SOFTWARE_CANVAS_FLAGS = [
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

export async function launchChromium(flags: string[], env?: NodeJS.ProcessEnv): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("chromium is not on the PATH; set CHROMIUM");
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: [...OFFLINE_FLAGS, ...flags], env });
}
