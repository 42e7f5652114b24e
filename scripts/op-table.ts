// Writes docs/ops.md from the op table. With --check, fails instead if the page is out of date.
import { findOp, type OpDefinition } from "@eagerflow/core/table";
import * as dtypes from "@eagerflow/core/tensor";
import * as tf from "eagerflow";
import { writePage } from "./generated-page.ts";

/** Largest first, so that a list is named by as few groups as can be. */
const GROUPS: Record<string, readonly dtypes.DType[]> = {
  number: dtypes.NUMBER_TYPES,
  integer: dtypes.INTEGER_TYPES,
  float: dtypes.FLOAT_TYPES,
  complex: dtypes.COMPLEX_TYPES,
};

function describeDTypes({ inputs, outputs, attrs }: OpDefinition): string {
  const args = [...inputs, ...outputs];
  const main = attrs.T ?? attrs.dtype ?? args.map(({ typeAttr }) => attrs[typeAttr ?? ""]).find(Boolean);
  const fixed = args.flatMap(({ dtype }) => dtype ?? []);
  if (main ? main.allowed === undefined : fixed.length === 0) return args.length === 0 ? "" : "any";
  const rest = new Set(main?.allowed ?? fixed);
  const groups = Object.entries(GROUPS).filter(([, members]) => {
    const isWhole = members.every((member) => rest.has(member));
    if (isWhole) for (const member of members) rest.delete(member);
    return isWhole;
  });
  return [...groups.map(([group]) => `*${group}*`), ...rest].join(", ");
}

function describeRunning({ entry }: OpDefinition): string {
  if (entry.isAlias) return "view";
  if (entry.lower) return "kernel";
  return entry.host ? "host" : "runtime";
}

function describeGradient({ entry }: OpDefinition): string {
  if (entry.gradient || entry.whenRecorded || entry.isTransparent) return "yes";
  return entry.gradient === null ? "none" : "";
}

const rows = Object.keys(tf.raw)
  .sort()
  .map(findOp)
  .map((op) => `| ${op.name} | ${describeDTypes(op)} | ${describeRunning(op)} | ${describeGradient(op)} |`);

const page = `# Ops and dtypes

\`npm run docs:ops\` generates this page from the op table. Each of these ${rows.length} ops is \`tf.raw.Name({ ... })\`, with
the argument names, defaults and results of Python's \`tf.raw_ops\` in TensorFlow 2.19.

## Dtypes

| Group | Dtypes | \`data()\` gives | On the GPU |
| --- | --- | --- | --- |
| *float* | \`float16\`, \`bfloat16\`, \`float32\` | \`Float16Array\`, \`Float32Array\`, \`Float32Array\` | yes; sums of 16-bit types are taken in 32 bits |
| | \`float64\` | \`Float64Array\` | no |
| *integer* | \`int8\` to \`int64\`, \`uint8\` to \`uint64\` | the matching typed array | yes |
| *complex* | \`complex64\`; \`complex128\` | interleaved \`Float32Array\`; \`Float64Array\` | yes; no |
| | \`bool\` | \`Uint8Array\` | yes |
| | \`string\` | \`string[]\`, or bytes from \`bytes()\` | no |

*number* is the three groups together. An op on a dtype that the GPU lacks runs on the CPU, at full precision.

## Ops

A *kernel* op is compiled, fuses with its neighbours and runs on either device. A *view* costs nothing. A *host* op runs
in JavaScript, and waits for inputs that are on the GPU. A *runtime* op acts on handles or calls other ops. The
gradient *none* is TensorFlow's own declaration that there is none; differentiating an op with no entry is an error.

| Op | Main dtype | Kind | Gradient |
| --- | --- | --- | --- |
${rows.join("\n")}
`;

writePage("ops.md", "docs:ops", page);
