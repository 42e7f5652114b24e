// The command line, and how its mistakes are reported.
import { resolve } from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { StatusError } from "eagerflow";
import { InputError } from "./data.ts";

const USAGE = "usage: npm start -- [--mnist DIR] [--device CPU|GPU]";

interface Options {
  device?: "CPU" | "GPU";
  mnist?: string;
  help?: boolean;
}

function parseFlags() {
  const options = { device: { type: "string" }, mnist: { type: "string" }, help: { type: "boolean" } } as const;
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    throw new InputError(`${(error as Error).message.split(/\.\s/)[0]}; ${USAGE}`);
  }
}

function readOptions(): Options {
  const flags = parseFlags();
  const device = flags.device?.toUpperCase();
  if (device !== undefined && device !== "CPU" && device !== "GPU") {
    throw new InputError(`--device is "${flags.device}"; expected CPU or GPU`);
  }
  // npm runs a script at the package's root, and names the folder that the user was in.
  const mnist = flags.mnist === undefined ? undefined : resolve(process.env.INIT_CWD ?? ".", flags.mnist);
  return { device, mnist, help: flags.help };
}

/** Runs `main` with the command line's options. Bad input or a missing device ends in one line, not a stack trace. */
export async function runCommand(main: (options: Options) => Promise<void>): Promise<void> {
  // The reader has gone, as in `npm start | head`.
  process.stdout.on("error", () => process.exit(1));
  try {
    const options = readOptions();
    if (options.help) console.log(USAGE);
    else await main(options);
  } catch (error) {
    if (!(error instanceof InputError || error instanceof StatusError)) throw error;
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
