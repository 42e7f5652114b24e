// Random programs over the whole op table. Each step is a conformance case, perhaps stretched and differentiated, whose
// operands depend on earlier results. They do so through a comparison with a threshold that no value is near, so the
// steps fuse, yet each gets the same bits on every backend, and rounding cannot grow into a false alarm.
import { sizeOf } from "@eagerflow/core/tensor";
import * as tf from "eagerflow";
import fc from "fast-check";
import { type Call, mapOperands, type Operand, operandsOf } from "../conformance/calls.ts";
import { extentsOf, stretched } from "../conformance/growing.ts";
import { fitsGpu } from "../conformance/residency.ts";

const choice = fc.nat(9999);

const step = fc.record({
  op: choice,
  variant: choice,
  /** Which earlier result the operands depend on, counting back, and how it is brought to their shapes. */
  link: fc.nat(2),
  wiring: choice,
  isDifferentiated: fc.boolean(),
  usesVariables: fc.constantFrom(false, false, false, true),
  /** What becomes of the results: one that is dropped is seen only by later steps. */
  fate: fc.constantFrom("drop", "drop", "keep", "read at once"),
});

export const programs = fc.record({
  steps: fc.array(step, { minLength: 2, maxLength: 4 }),
  /** The program runs once for each, with one extent of every step longer by that much. */
  stretches: fc.oneof(
    { weight: 9, arbitrary: fc.array(fc.constantFrom(0, 0, 1, 6, 17, 70), { minLength: 1, maxLength: 1 }) },
    { weight: 1, arbitrary: fc.uniqueArray(fc.nat(20), { minLength: 4, maxLength: 4 }) },
  ),
});

export type Program = typeof programs extends fc.Arbitrary<infer Value> ? Value : never;
type Step = Program["steps"][number];

/** An earlier result, and a number that its values are clear of. */
interface Link {
  readonly result: number;
  readonly threshold: number;
}

/** What the rehearsal gave. A result is as rough as the narrowest float that its step touches. */
export interface Expected extends Reading {
  readonly name: string;
  readonly tolerance: number;
  /** A long computation that overflows gives an infinity or NaN, by the order of its sums. */
  readonly mayOverflow: boolean;
}

export interface Instruction extends Omit<Step, "link"> {
  readonly call: Call;
  readonly link?: Link;
}

export interface Reading {
  readonly dtype: tf.DType;
  readonly shape: number[];
  readonly values: ArrayLike<number | bigint | string>;
}

const MAX_STRETCHED_ELEMENTS = 5000;
const SOLVERS = /Solve|Inverse|Determinant|SquareRoot|Svd|Eig|Qr/;
const raw = tf.raw as unknown as Record<string, (args: object) => tf.Tensor | tf.Tensor[]>;

const toleranceOf = (dtype: string): number =>
  ({ float16: 2e-2, bfloat16: 8e-2, float32: 5e-4, complex64: 5e-4, float64: 1e-8, complex128: 1e-8 })[dtype] ?? 0;

/** The size against which a result's errors are measured. */
export function scaleOf(values: Reading["values"]): number {
  return Array.from(values, Number).reduce(
    (most, value) => (Math.abs(value) < Infinity ? Math.max(most, Math.abs(value)) : most),
    0.05,
  );
}

function thresholdFor({ dtype, values, tolerance }: Expected): number | undefined {
  if (/string|complex/.test(dtype) || scaleOf(values) > 1e6) return undefined;
  const sorted = Array.from(values, Number).sort((a, b) => a - b);
  if (sorted.length === 0 || !sorted.every(Number.isFinite)) return undefined;
  const gaps = sorted.slice(1).map((value, at) => value - sorted[at]);
  const clearance = Math.max(8 * tolerance, 1e-3) * scaleOf(values);
  const above = gaps.findIndex((gap, at) => at >= gaps.length / 3 && gap > clearance);
  return above < 0 ? sorted[0] - clearance : sorted[above] + gaps[above] / 2;
}

/** `mask` with the shape of an operand, by one of several ways of moving data. */
function fitted(mask: tf.Tensor, shape: readonly number[], wiring: number): tf.Tensor {
  const flat = tf.reshape(wiring % 3 === 0 ? tf.transpose(mask) : mask, [-1]);
  const size = sizeOf(shape);
  const long = flat.size >= size ? flat : tf.tile(flat, [Math.ceil(size / flat.size)]);
  const start = wiring % 2 === 0 ? 0 : long.size - size;
  return tf.reshape(long.size === size ? long : tf.slice(long, start, size), [...shape]);
}

function operandTensor(operand: Operand, instruction: Instruction, results: readonly tf.Tensor[]): tf.Tensor {
  const { values, shape, dtype, isData } = operand;
  const { link, wiring } = instruction;
  const given = tf.tensor(values, [...shape], dtype);
  if (!isData || given.size === 0 || dtype === "string") return given;
  // The host would answer most small integer ops itself.
  const placed = fitsGpu(operand) ? given.to(tf.scalar(0).device) : given;
  if (link === undefined) return placed;
  const condition = fitted(tf.less(tf.cast(results[link.result], "float32"), link.threshold), shape, wiring);
  // Values from elsewhere in the same operand are still in the op's domain.
  const shuffled = tf.reshape(tf.raw.ReverseV2({ tensor: tf.reshape(placed, [-1]), axis: [0] }), [...shape]);
  return tf.raw.SelectV2({ condition, t: placed, e: shuffled });
}

/** The op's results, and then if it is differentiated, its gradients. */
function perform(instruction: Instruction, results: readonly tf.Tensor[], variables: tf.Variable[]): tf.Tensor[] {
  const { call, isDifferentiated, usesVariables } = instruction;
  const inputs = mapOperands(call, (operand, name) => {
    const tensor = operandTensor(operand, instruction, results);
    if (!usesVariables || !call.sources.includes(name) || toleranceOf(operand.dtype) === 0) return tensor;
    const variable = tf.variable(tf.zerosLike(tensor));
    variables.push(variable);
    variable.assignAdd(tensor);
    return variable;
  });
  const run = () => [raw[call.op]({ ...inputs, ...call.attrs })].flat(2);
  if (!isDifferentiated || call.sources.length === 0) return run();
  const sources = call.sources.flatMap((name) => inputs[name]);
  using tape = new tf.GradientTape();
  for (const source of sources) tape.watch(source);
  const outputs = tape.record(run);
  const targets = outputs.filter(({ dtype }) => toleranceOf(dtype) > 0);
  const gradients = tape.gradient(targets, sources, {
    outputGradients: targets.map((target) => tf.stopGradient(target)),
  });
  return [...outputs, ...gradients.filter((gradient) => gradient !== null)];
}

async function read(tensor: tf.Tensor): Promise<Reading> {
  const values = await tensor.data();
  return { dtype: tensor.dtype, shape: tensor.shape, values };
}

/** Makes one step's results, with no work left queued and no handle left over. */
function performTidily(instruction: Instruction, results: readonly tf.Tensor[]): tf.Tensor[] {
  const variables: tf.Variable[] = [];
  try {
    return tf.tidy(() => perform(instruction, results, variables).map((result) => tf.clone(result)));
  } finally {
    // An assignment after the op must not reach it.
    for (const variable of variables) tf.tidy(() => variable.assign(tf.onesLike(variable)));
    tf.dispose(variables);
  }
}

function* candidatesFor(step: Step, base: Call, stretch: number, link: Link | undefined): Generator<Instruction> {
  // Repeated or shuffled rows can make a system nearly singular, and its gradient then magnifies rounding without limit.
  if (step.isDifferentiated && SOLVERS.test(base.op)) {
    yield { ...step, call: base, link: undefined };
    return;
  }
  const extents = extentsOf(base);
  const from = extents[step.wiring % extents.length];
  const staysSmall = ({ shape }: Operand) =>
    sizeOf(shape.map((extent) => (extent === from ? from + stretch : extent))) <= MAX_STRETCHED_ELEMENTS;
  const canStretch = from !== undefined && stretch > 0 && operandsOf(base).every(staysSmall);
  for (const inConstants of canStretch ? [false, true, undefined] : [undefined]) {
    const call = inConstants === undefined ? base : stretched(base, from, from + stretch, inConstants);
    if (link !== undefined) yield { ...step, call, link };
    yield { ...step, call, link: undefined };
  }
}

/** Runs a program one step at a time on the current device, which settles its calls, and gives every result. */
export async function rehearse({ steps }: Program, stretch: number, callsByOp: readonly (readonly Call[])[]) {
  const instructions: Instruction[] = [];
  const readings: Expected[] = [];
  const results: tf.Tensor[] = [];
  for (const step of steps) {
    const variants = callsByOp[step.op % callsByOp.length];
    const result = Math.max(0, readings.length - 1 - step.link);
    const threshold = readings[result] && thresholdFor(readings[result]);
    const link = threshold === undefined ? undefined : { result, threshold };
    for (const instruction of candidatesFor(step, variants[step.variant % variants.length], stretch, link)) {
      let made: tf.Tensor[] = [];
      try {
        made = performTidily(instruction, results);
        const { call } = instruction;
        const mayOverflow = instruction.isDifferentiated && SOLVERS.test(call.op);
        const roughest = Math.max(...[...made, ...operandsOf(call)].map(({ dtype }) => toleranceOf(dtype)));
        for (const [at, reading] of (await Promise.all(made.map(read))).entries()) {
          const name = `${call.op} of ${call.dtype}, result ${at}`;
          readings.push({ ...reading, name, tolerance: toleranceOf(reading.dtype) && roughest, mayOverflow });
        }
        results.push(...made);
        instructions.push(instruction);
        break;
      } catch (error) {
        tf.dispose(made);
        // A stretched or shuffled operand may be one that the op refuses.
        if (!(error instanceof tf.StatusError) || error.code === "INTERNAL") throw error;
      }
    }
  }
  tf.dispose(results);
  return { instructions, readings };
}

/** Runs instructions with nothing between them but the reads that they ask for. A dropped result has no reading. */
export async function replay(instructions: readonly Instruction[]): Promise<(Reading | undefined)[]> {
  const results: tf.Tensor[] = [];
  const isKept: boolean[] = [];
  for (const [position, instruction] of instructions.entries()) {
    const made = performTidily(instruction, results);
    results.push(...made);
    isKept.push(...made.map(() => instruction.fate !== "drop" || position === instructions.length - 1));
    // A later step needs the shape, which for some ops depends on values.
    await Promise.all(made.flatMap((tensor) => ((tensor.partialShape?.includes(-1) ?? true) ? tensor.ready() : [])));
    if (instruction.fate === "read at once") await made[0]?.data();
  }
  tf.dispose(results.filter((_, position) => !isKept[position]));
  const readings = await Promise.all(results.map((tensor, position) => (isKept[position] ? read(tensor) : undefined)));
  tf.dispose(results);
  return readings;
}
