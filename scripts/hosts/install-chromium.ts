import { installFromDebian } from "./debian.ts";
import { findChromium } from "./programs.ts";

/** Debian's Chromium brings the SwiftShader adapter. */
export function ensureChromium(): void {
  installFromDebian({
    name: "Chromium",
    packages: "chromium libvulkan1",
    purpose: "the browser tests and a software GPU",
    find: findChromium,
    otherwise: "install Chrome or Chromium, or set CHROMIUM to its path",
  });
}
