// Finds the programs that the tests and the benchmark run on.
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** The root of the checkout. */
export const root = resolve(fileURLToPath(import.meta.url), "../../..");

/** The first of `names` that is in `folders` or on the PATH. */
export function findProgram(names: string[], folders: string[] = []): string | undefined {
  const searched = [...folders, ...(process.env.PATH ?? "").split(delimiter)];
  return names.flatMap((name) => searched.map((folder) => join(folder, name))).find((file) => existsSync(file));
}

export function findChromium(): string | undefined {
  const onMacOs = "/Applications/Google Chrome.app/Contents/MacOS";
  return (
    process.env.CHROMIUM ?? findProgram(["chromium", "chromium-browser", "google-chrome", "Google Chrome"], [onMacOs])
  );
}

export function findFirefox(): string | undefined {
  return process.env.FIREFOX ?? findProgram(["firefox-esr", "firefox"]);
}

/** The command that starts Deno. The npm package's launcher puts the binary beside itself on its first run. */
export function denoCommand(): [string, ...string[]] {
  const folder = join(root, "node_modules/deno");
  const binary = process.env.DENO ?? [join(folder, "deno")].find((file) => existsSync(file));
  return binary ? [binary] : [process.execPath, join(folder, "bin.cjs")];
}
