// The command line, and how its mistakes are reported.
import process from "node:process";
import { parseArgs } from "node:util";
import { StatusError } from "eagerflow";

const USAGE =
  "usage: npm run describe -- MODEL [--signature NAME] [--input [NAME=]FILE.npy]... [--size N] [--device CPU|GPU]";

export class UsageError extends Error {}

export interface Options {
  readonly model: string;
  readonly signature?: string;
  /** A file without a name is for the first input. */
  readonly files: readonly (readonly [name: string | undefined, path: string])[];
  readonly size: number;
  readonly device: string;
}

function readOptions(): Options | undefined {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      signature: { type: "string" },
      input: { type: "string", multiple: true, default: [] },
      size: { type: "string", default: "32" },
      device: { type: "string", default: "CPU" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return undefined;
  if (positionals.length !== 1) throw new UsageError(`name one model; ${USAGE}`);
  if (!/^[1-9]\d*$/.test(values.size)) throw new UsageError(`--size is "${values.size}"; expected a whole number`);
  const files = values.input.map((text) => {
    const [, name, path] = /^(?:([^=?]+)=)?(.*)$/s.exec(text) as RegExpExecArray;
    return [name, path] as const;
  });
  return { ...values, model: positionals[0], files, size: Number(values.size) };
}

/** Runs `main` with the command line's options. Bad input ends in one line, not a stack trace. */
export async function runCommand(main: (options: Options) => Promise<void>): Promise<void> {
  process.stdout.on("error", () => process.exit(1));
  // npm runs a script at the package's root, and names the folder that the user was in.
  process.chdir(process.env.INIT_CWD ?? ".");
  try {
    const options = readOptions();
    if (options === undefined) console.log(USAGE);
    else await main(options);
  } catch (error) {
    const { message, code } = error as Error & { code?: string };
    const isFlag = code?.startsWith("ERR_PARSE_ARGS");
    if (!(isFlag || error instanceof UsageError || error instanceof StatusError)) throw error;
    console.error(`error: ${isFlag ? `${message.split(/\.\s/)[0]}; ${USAGE}` : message}`);
    process.exitCode = 1;
  }
}
