// Compares results with what TensorFlow gave.
import { Tensor } from "eagerflow";
import {
  ARRAY_TYPES,
  decodeNumbers,
  mix,
  type RecordedNumbers,
  type RecordedOutput,
  type RecordedStrings,
  toBytes,
  valueCount,
} from "./cases.ts";

/** A wrong result, as opposed to an error that the library threw. */
export class Mismatch extends Error {}

function isClose(actual: number | bigint, expected: number | bigint, relative: number, absolute: number): boolean {
  if (actual === expected || Object.is(actual, expected)) return true;
  if (typeof actual === "bigint" || typeof expected === "bigint") return false;
  return Number.isFinite(expected) && Math.abs(actual - expected) <= absolute + relative * Math.abs(expected);
}

async function compareStrings(tensor: Tensor, { data }: RecordedStrings, where: string): Promise<void> {
  const actual = await tensor.bytes();
  if (actual.length !== data.length) throw new Mismatch(`${where}: ${actual.length} strings, expected ${data.length}`);
  for (const [i, text] of data.entries()) {
    if (actual[i].join() === toBytes(text).join()) continue;
    const shown = JSON.stringify(new TextDecoder().decode(actual[i]));
    throw new Mismatch(`${where}[${i}]: ${shown}, expected ${JSON.stringify(text)}`);
  }
}

async function compareNumbers(tensor: Tensor, expected: RecordedNumbers, where: string): Promise<void> {
  const { dtype, data, samples = [], l1 = NaN, tol: [relative, absolute] = [0, 0] } = expected;
  const actual = (await tensor.data()) as ArrayLike<number | bigint>;
  const size = valueCount(expected);
  if (actual.length !== size) throw new Mismatch(`${where}: ${actual.length} values, expected ${size}`);
  if (dtype !== "float16" && actual.constructor !== ARRAY_TYPES[dtype]) {
    throw new Mismatch(`${where}: read as ${actual.constructor.name}`);
  }
  const sampledIndex = (sample: number) => (sample === 0 ? size - 1 : mix(sample, size) % size);
  for (const [position, value] of decodeNumbers(dtype, data ?? samples).entries()) {
    const i = data ? position : sampledIndex(position);
    if (isClose(actual[i], value, relative, absolute)) continue;
    throw new Mismatch(`${where}[${i}]: ${actual[i]}, expected ${value}`);
  }
  if (data) return;
  let sum = 0;
  for (let i = 0; i < size; i++) sum += Math.abs(Number(actual[i]));
  if (isClose(sum, l1, relative + 1e-10, absolute * size)) return;
  throw new Mismatch(`${where}: magnitudes sum to ${sum}, expected ${l1}`);
}

/** Compares a tensor, or arrays of them, and throws a `Mismatch` that starts with `where`. */
export async function compare(actual: unknown, expected: RecordedOutput, where: string): Promise<void> {
  if (expected === null) return;
  if (Array.isArray(expected)) {
    if (!Array.isArray(actual) || actual.length !== expected.length) {
      throw new Mismatch(`${where}: expected ${expected.length} tensors`);
    }
    for (const [i, item] of expected.entries()) await compare(actual[i], item, `${where}.${i}`);
    return;
  }
  if (!(actual instanceof Tensor)) throw new Mismatch(`${where}: not a tensor`);
  await actual.ready();
  if (actual.dtype !== expected.dtype)
    throw new Mismatch(`${where}: dtype ${actual.dtype}, expected ${expected.dtype}`);
  if (`${actual.shape}` !== `${expected.shape}`) {
    throw new Mismatch(`${where}: shape [${actual.shape}], expected [${expected.shape}]`);
  }
  if (expected.dtype === "string") await compareStrings(actual, expected, where);
  else await compareNumbers(actual, expected, where);
}
