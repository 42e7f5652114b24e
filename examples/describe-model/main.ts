// Describes a model of any kind, and runs it on .npy files or on made-up inputs.
import process from "node:process";
import { parseArgs } from "node:util";
import * as tf from "eagerflow";
import { countOption, deviceOption, InputError, runCommand } from "../command.ts";
import { type Entry, openModel } from "./models.ts";
import { guessShape, madeUp, showSpec, showValues } from "./values.ts";

const USAGE = "npm run describe -- MODEL [--signature NAME] [--input [NAME=]FILE.npy]... [--size N] [--device CPU|GPU]";

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      signature: { type: "string" },
      input: { type: "string", multiple: true, default: [] },
      size: { type: "string", default: "32" },
      device: { type: "string", default: "CPU" },
    },
  });
  if (positionals.length !== 1) throw new InputError(`name one model; usage: ${USAGE}`);
  // A file without a name is for the first input.
  const files = values.input.map((text): [name: string | undefined, path: string] => {
    const [, name, path] = /^(?:([^=?]+)=)?(.*)$/s.exec(text) as RegExpExecArray;
    return [name, path];
  });
  const [size, device] = [countOption("size", values.size), deviceOption(values.device)];
  return { model: positionals[0], signature: values.signature, files, size, device };
}
type Options = ReturnType<typeof readOptions>;

function printTable(rows: string[][]): void {
  const width = Math.max(0, ...rows.map(([name]) => name.length));
  for (const [name, ...rest] of rows) console.log(`  ${name.padEnd(width)}  ${rest.join("  ")}`.trimEnd());
}

function describe(name: string, { inputs, outputs, ops }: Entry): void {
  console.log(`\nsignature ${name}`);
  printTable([
    ...Object.entries(inputs).map(([key, spec]) => [`in  ${key}`, showSpec(spec)]),
    ...Object.entries(outputs).map(([key, spec]) => [`out ${key}`, spec ? showSpec(spec) : ""]),
  ]);
  const counts = Object.entries(ops.counts).map(([op, count]) => (count > 1 ? `${op} ×${count}` : op));
  console.log(`  ops: ${counts.join(", ")}`);
  if (ops.missing.length > 0) console.log(`  missing ops: ${ops.missing.join(", ")}`);
}

async function run(name: string, entry: Entry, { files, size }: Options): Promise<void> {
  const inputs = new Map<string, tf.Tensor>();
  for (const [key = Object.keys(entry.inputs)[0], path] of files) inputs.set(key, await tf.io.loadNpy(path));
  const absent = Object.keys(entry.inputs).filter((key) => !inputs.has(key));
  for (const key of absent) inputs.set(key, madeUp(entry.inputs[key].dtype, guessShape(entry.inputs[key], size)));
  const start = performance.now();
  const rows: string[][] = [];
  for (const [key, output] of Object.entries(await entry.call(Object.fromEntries(inputs)))) {
    const values = await showValues(output, 6);
    rows.push([key, showSpec(output), values]);
  }
  const note = absent.length > 0 ? `, with made-up ${absent.join(", ")}` : "";
  console.log(`\nran ${name} in ${Math.round(performance.now() - start)} ms${note}`);
  printTable(rows);
}

await runCommand(USAGE, async () => {
  // npm runs a script at the package's root, and names the folder that the user was in.
  process.chdir(process.env.INIT_CWD ?? ".");
  const options = readOptions();
  await tf.init({ device: options.device });
  const { kind, entries, variables } = await openModel(options.model);
  console.log(kind);
  for (const [name, entry] of entries) describe(name, entry);
  if (variables.length > 0) {
    const count = variables.reduce((sum, { size }) => sum + size, 0);
    console.log(`\n${variables.length} variables, ${count.toLocaleString("en")} values`);
    printTable(variables.map((each) => [each.name, showSpec(each), each.trainable ? "trainable" : ""]));
  }
  const names = [...entries.keys()];
  const chosen = options.signature ?? (entries.has("serving_default") ? "serving_default" : names[0]);
  const entry = entries.get(chosen);
  if (entry !== undefined) await run(chosen, entry, options);
  else if (chosen !== undefined) throw new InputError(`the model has no signature ${chosen}, only ${names.join(", ")}`);
});
