// Describes a model of any kind, and runs it on .npy files or on made-up inputs.
import * as tf from "eagerflow";
import { type Entry, openModel, type Spec } from "./models.ts";
import { type Options, runCommand, UsageError } from "./options.ts";

const SHOWN_VALUES = 6;

function showSpec({ dtype, shape }: Spec): string {
  return `${dtype} ${shape ? `[${shape.map((size) => (size < 0 ? "?" : size)).join(", ")}]` : "(any shape)"}`;
}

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

/** An unknown batch is 1 long, and any other unknown dimension `size`. */
function madeUp({ dtype, shape }: Spec, size: number): tf.Tensor {
  const sizes = (shape ?? []).map((given, axis) => (given >= 0 ? given : axis === 0 ? 1 : size));
  if (dtype === "string") return tf.raw.Fill({ dims: tf.tensor(sizes, [sizes.length], "int32"), value: "" });
  return tf.tidy(() => tf.cast(dtype.includes("float") ? tf.randomUniform(sizes) : tf.ones(sizes), dtype));
}

async function run(name: string, entry: Entry, { files, size }: Options): Promise<void> {
  const inputs = new Map<string, tf.Tensor>();
  for (const [key = Object.keys(entry.inputs)[0], path] of files) inputs.set(key, await tf.io.loadNpy(path));
  const absent = Object.keys(entry.inputs).filter((key) => !inputs.has(key));
  for (const key of absent) inputs.set(key, madeUp(entry.inputs[key], size));
  const start = performance.now();
  const rows: string[][] = [];
  for (const [key, output] of Object.entries(await entry.call(Object.fromEntries(inputs)))) {
    const values = await output.data();
    const shown = Array.from(values.slice(0, SHOWN_VALUES), (value: unknown) =>
      typeof value === "number"
        ? Number(value.toPrecision(5))
        : typeof value === "string"
          ? JSON.stringify(value)
          : value,
    );
    rows.push([key, showSpec(output), shown.join(" ") + (values.length > SHOWN_VALUES ? " …" : "")]);
  }
  const note = absent.length > 0 ? `, with made-up ${absent.join(", ")}` : "";
  console.log(`\nran ${name} in ${Math.round(performance.now() - start)} ms${note}`);
  printTable(rows);
}

await runCommand(async (options) => {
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
  else if (chosen !== undefined) throw new UsageError(`the model has no signature ${chosen}, only ${names.join(", ")}`);
});
