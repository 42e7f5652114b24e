// Makes a large call out of a small one. It knows nothing of any op: it tries stretching each extent wherever that
// number occurs, and keeps the changes that the op accepts.

import { sizeOf } from "@eagerflow/core/tensor";
import { type Call, mapOperands, type Operand, operandsOf } from "./calls.ts";
import { mix } from "./cases.ts";

/** The most elements in any of a call's results, or `undefined` if the op refuses the call. */
export type Trial = (call: Call) => number | undefined;

/** Growth stops within this factor of the wanted size. */
const NEAR_ENOUGH = 1.5;
const MAX_STEP = 5;

/** How many leading dimensions stay as they are: windows do not grow with images. */
function windowRank(name: string, { shape }: Operand, { op }: Call): number {
  if (name !== "filter") return 0;
  return shape.length - (op.startsWith("Dilation") ? 1 : 2);
}

function isAscending(values: ArrayLike<unknown>): boolean {
  return Array.from(values).every((value, at) => at === 0 || (value as number) >= (values[at - 1] as number));
}

/** `operand` repeated to fill `shape`, which keeps indices in range, sorted lists sorted, and values in their domain. */
function repeated(operand: Operand, shape: number[]): Operand {
  const { dtype, values } = operand;
  const parts = dtype.startsWith("complex") ? 2 : 1;
  const length = sizeOf(shape);
  const isSorted = shape.length === 1 && dtype !== "string" && isAscending(values);
  // Whole numbers may have to stay whole, as the order of a polygamma function does.
  const hasNoise = dtype.startsWith("float") && !isSorted && !Array.from(values as number[]).every(Number.isInteger);
  const grown = new (values.constructor as ArrayConstructor)(length * parts);
  for (let position = 0; position < length; position++) {
    let source = 0;
    for (let axis = shape.length - 1, rest = position, stride = 1; axis >= 0; axis--) {
      source += ((rest % shape[axis]) % operand.shape[axis]) * stride;
      rest = Math.floor(rest / shape[axis]);
      stride *= operand.shape[axis];
    }
    if (isSorted) source = Math.floor((position * operand.shape[0]) / length);
    for (let part = 0; part < parts; part++) grown[position * parts + part] = values[source * parts + part];
    // Exact copies would make ties, which flatter sorts and branch predictors.
    if (hasNoise) grown[position] *= 1 - mix(position, 1) / 2 ** 40;
  }
  return { ...operand, shape, values: grown };
}

/** The call with `to` for each extent that is `from`, and if `inConstants`, for each such axis length or size too. */
export function stretched(call: Call, from: number, to: number, inConstants: boolean): Call {
  const inputs = mapOperands(call, (operand, name): Operand => {
    if (!operand.isData) {
      if (!inConstants || !/int/.test(operand.dtype)) return operand;
      const replacement = operand.dtype.endsWith("64") ? BigInt(to) : to;
      const values = (operand.values as unknown[]).map((value) => (Number(value) === from ? replacement : value));
      return { ...operand, values: values as Operand["values"] };
    }
    const fixed = windowRank(name, operand, call);
    const shape = operand.shape.map((extent, axis) => (extent === from && axis >= fixed ? to : extent));
    return sizeOf(shape) === sizeOf(operand.shape) ? operand : repeated(operand, shape);
  });
  return { ...call, inputs };
}

const largestInput = (call: Call) => Math.max(0, ...operandsOf(call).map(({ shape }) => sizeOf(shape)));

/** The extents that might grow, innermost first, and for an op that makes a tensor from sizes, those sizes. */
export function extentsOf(call: Call): number[] {
  const operands = operandsOf(call);
  const extents = operands.flatMap(({ shape, isData }) => (isData ? shape.toReversed() : []));
  const sizes = operands.flatMap(({ values, isData }) => (isData ? [] : Array.from(values as number[], Number)));
  return [...new Set(extents.length > 0 ? extents : sizes)].filter((extent) => extent > 1 && Number.isInteger(extent));
}

/** A call with about `wanted` elements in its largest input or result, or `undefined` if it cannot get near. */
export function grow(small: Call, wanted: number, attempt: Trial): Call | undefined {
  let call = small;
  let size = Math.max(largestInput(call), attempt(call) ?? 0);
  for (let hasGrown = true; hasGrown; ) {
    hasGrown = false;
    for (const from of extentsOf(call)) {
      if (size * NEAR_ENOUGH > wanted) return call;
      const occurrences = Math.max(1, ...operandsOf(call).map(({ shape }) => shape.filter((n) => n === from).length));
      const factor = Math.min(MAX_STEP, (wanted / size) ** (1 / occurrences));
      let odd = Math.floor(from * factor) | 1;
      while (extentsOf(call).includes(odd)) odd += 2;
      // An op with blocks or groups may take only whole multiples.
      const candidates = [odd, from * Math.round(factor)].flatMap((to) =>
        [false, true].map((inConstants) => () => stretched(call, from, to, inConstants)),
      );
      for (const makeCandidate of candidates) {
        const candidate = makeCandidate();
        const resultSize = attempt(candidate);
        const newSize = resultSize === undefined ? 0 : Math.max(largestInput(candidate), resultSize);
        if (newSize <= size || newSize > wanted * 2 * NEAR_ENOUGH) continue;
        [call, size, hasGrown] = [candidate, newSize, true];
        break;
      }
    }
  }
  return size * 10 > wanted ? call : undefined;
}
