// What the examples' command lines share: how they read options, and how they report mistakes.
import process from "node:process";
import { StatusError } from "eagerflow";

/** A mistake that the user can mend. Its message is one line. */
export class InputError extends Error {}

export function deviceOption(text: string | undefined): "CPU" | "GPU" | undefined {
  const device = text?.toUpperCase();
  if (device === undefined || device === "CPU" || device === "GPU") return device;
  throw new InputError(`--device is "${text}"; expected CPU or GPU`);
}

export function countOption(name: string, text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InputError(`--${name} is "${text}"; expected a whole number from 1 to 999999999`);
}

/** Runs `main`. Bad input, a missing device or a missing permission ends in one line, not a stack trace. */
export async function runCommand(usage: string, main: () => Promise<void>): Promise<void> {
  // The reader has gone, as in `npm start | head`.
  process.stdout.on("error", () => process.exit(1));
  try {
    if (process.argv.includes("--help")) console.log(`usage: ${usage}`);
    else await main();
  } catch (error) {
    const { message, name, code } = error as Error & { code?: string };
    const isFlag = String(code).startsWith("ERR_PARSE_ARGS");
    if (!(isFlag || name === "NotCapable" || error instanceof InputError || error instanceof StatusError)) throw error;
    console.error(`error: ${isFlag ? `${message.split(/\.\s/)[0]}; usage: ${usage}` : message}`);
    process.exitCode = 1;
  }
}
