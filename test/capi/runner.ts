// A scenario is a program on the C API. The text file beside it is what libtensorflow 2.19.1 made it log.
import { readdirSync, readFileSync } from "node:fs";
import { type Library, makeKit } from "./kit.ts";

const FOLDER = new URL("scenarios/", import.meta.url);

/** Such as `eager/devices`. */
export const scenarios: string[] = readdirSync(FOLDER).flatMap((area) =>
  readdirSync(new URL(area, FOLDER))
    .filter((file) => file.endsWith(".mjs"))
    .map((file) => `${area}/${file.slice(0, -".mjs".length)}`),
);

function format(value: unknown, isNested = false): string {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") return isNested || value === "" ? JSON.stringify(value) : value;
  if (Array.isArray(value) || value instanceof Uint8Array)
    return `[${Array.from(value, (item) => format(item, true))}]`;
  return typeof value === "object" && value !== null ? "<object>" : String(value);
}

export function expectedTranscript(name: string): string {
  return readFileSync(new URL(`${name}.txt`, FOLDER), "utf8");
}

export async function transcriptOf(name: string, library: Library): Promise<string> {
  let transcript = "";
  const log = (label: string, ...values: unknown[]) => {
    transcript += values.length === 0 ? `${label}\n` : `${label}: ${values.map((value) => format(value)).join(" ")}\n`;
  };
  const { default: scenario } = await import(new URL(`${name}.mjs`, FOLDER).href);
  await scenario(library, log, makeKit(library));
  return transcript;
}
