// Holds a backend against the interpreter, on random programs.
import { ambient, Context } from "@eagerflow/core/runtime";
import { InterpreterBackend } from "@eagerflow/kernels-cpu";
import * as tf from "eagerflow";
import { Engine } from "../../packages/core/src/runtime/engine.ts";
import { type Call, callOf, isOrdinary } from "../conformance/calls.ts";
import { isRecordedTensor, readCases, valueCount } from "../conformance/cases.ts";
import { type Expected, type Program, type Reading, rehearse, replay, scaleOf } from "./programs.ts";

/** The interpreter would spend most of a run on these few. */
const isHuge = (value: unknown) => isRecordedTensor(value) && valueCount(value) > 20_000;

/** For each op, its cases that succeed. Infinities and NaN are left out on the GPU, where WGSL does not promise them. */
export function callsFor(device: string): Call[][] {
  const byOp = new Map<string, Call[]>();
  for (const testCase of [...readCases().values()].flat()) {
    if (testCase.error || (device === "GPU" && (testCase.gpu || !isOrdinary(testCase)))) continue;
    if (Object.values(testCase.kwargs).flat().some(isHuge)) continue;
    byOp.set(testCase.op, [...(byOp.get(testCase.op) ?? []), callOf(testCase)]);
  }
  return [...byOp.values()];
}

function difference(
  actual: Reading,
  { name, dtype, shape, values, tolerance, mayOverflow }: Expected,
): string | undefined {
  if (`${actual.dtype}[${actual.shape}]` !== `${dtype}[${shape}]`) {
    return `${name} is ${actual.dtype}[${actual.shape}], not ${dtype}[${shape}]`;
  }
  const slack = tolerance * scaleOf(values);
  for (let at = 0; at < values.length; at++) {
    const [found, expected] = [actual.values[at], values[at]];
    if (found === expected || Object.is(found, expected) || Math.abs(Number(found) - Number(expected)) < slack)
      continue;
    if (mayOverflow && !Number.isFinite(found) && !Number.isFinite(expected)) continue;
    return `${name} [${shape}] has ${found} at ${at}, not ${expected}`;
  }
  return undefined;
}

const oracle = new Context({}, new Engine(new InterpreterBackend()));

/** Throws if `context` and the interpreter disagree on the program, or if it leaks. */
export async function checkProgram(program: Program, context: Context, calls: Call[][]): Promise<void> {
  const before = tf.memory().numTensors;
  for (const stretch of program.stretches) {
    ambient.context = oracle;
    oracle.clearCaches();
    const { instructions, readings } = await rehearse(program, stretch, calls);
    ambient.context = context;
    context.clearCaches();
    const ops = instructions.map(({ call }) => call.op).join(", ");
    const found = await replay(instructions).catch((cause) => Promise.reject(new Error(`${ops}: ${cause}`, { cause })));
    for (const [position, reading] of found.entries()) {
      const complaint = reading && difference(reading, readings[position]);
      if (complaint) throw new Error(`${complaint} (in ${ops})`);
    }
  }
  // Work that nobody read, such as a call that failed in the rehearsal, holds its inputs until it has run.
  await Promise.allSettled([oracle.wait(), context.wait()]);
  const leaked = tf.memory().numTensors - before;
  if (leaked > 0) throw new Error(`${leaked} tensors leaked`);
}
