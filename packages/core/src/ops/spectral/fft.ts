import { fill, generate } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  COMPLEX_TYPES,
  type DType,
  ensure,
  formatShape,
  indices,
  mergeShapes,
  type PartialShape,
  type Shape,
  storageTypeOf,
  UNKNOWN,
  unknownShape,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { cast, concat, div, invoke, invokeAll, mul, range, shapeOf, type Tensor, where } from "../emit.ts";
import { padTo } from "../pad-to.ts";
import { inverseTransform, transform } from "./fourier.ts";

const COMPLEX_TYPE = { Tcomplex: attr.type(COMPLEX_TYPES, "complex64") };
const BOTH_TYPES = { Treal: attr.type(["float32", "float64"], "float32"), ...COMPLEX_TYPE };

const nameOf = (stem: string, rank: number): string => (rank === 1 ? stem : `${stem}${rank}D`);
const lastAxes = (shape: Shape, count: number): number[] => indices(shape.length).slice(-count);

/** The batch dimensions of `x`, and the last `rank`. */
function splitShapeOf(x: Tensor, rank: number): Tensor[] {
  return invokeAll("SplitV", { value: shapeOf(x), size_splits: [-1, rank], axis: 0, num_split: 2 });
}

function productOf(lengths: Tensor, dtype: DType): Tensor {
  return cast(invoke("Prod", { input: lengths, axis: 0 }), dtype);
}

function defineComplexTransform(rank: number, isInverse: boolean) {
  return defineOp(nameOf(isInverse ? "IFFT" : "FFT", rank), {
    inputs: { input: "Tcomplex" },
    outputs: { output: "Tcomplex" },
    attrs: COMPLEX_TYPE,
    shape: ({ input }) => withRankAtLeast(input.shape, rank, "input"),
    lower: ({ input }) => (isInverse ? inverseTransform : transform)(input, lastAxes(input.shape, rank)),
    gradient: (dy) => ({
      input: () => {
        const adjoint = invoke(nameOf(isInverse ? "FFT" : "IFFT", rank), { input: dy });
        return (isInverse ? div : mul)(adjoint, productOf(splitShapeOf(dy, rank)[1], dy.dtype));
      },
    }),
    saves: [],
  });
}

/** The lengths of the spectrum of a real signal, which leaves out the bins that mirror others. */
function halved(lengths: Shape): Shape {
  const last = lengths[lengths.length - 1];
  return last <= 0 ? lengths : lengths.with(-1, (last >> 1) + 1);
}

function realTransformShape(
  { input, fft_length }: Record<"input" | "fft_length", TensorInfo>,
  { Treal, Tcomplex }: Record<"Treal" | "Tcomplex", DType>,
  rank: number,
  isInverse: boolean,
): PartialShape {
  ensure(
    storageTypeOf(Tcomplex) === Treal,
    () => `Treal is ${Treal}, but must be the part type of Tcomplex, ${Tcomplex}`,
  );
  mergeShapes(fft_length.shape, [rank], `fft_length and a vector of ${rank}`);
  const lengths = fft_length.values ?? unknownShape(rank);
  ensure(!fft_length.values?.some((length) => length < 0), () => `fft_length is [${lengths}], which is negative`);
  const shape = withRankAtLeast(input.shape, rank, "input");
  if (shape === null) return null;
  const [needed, produced] = isInverse ? [halved(lengths), lengths] : [lengths, halved(lengths)];
  ensure(
    shape.slice(-rank).every((size, axis) => size === 0 || size === UNKNOWN || size >= needed[axis]),
    () => `input has shape ${formatShape(shape)}, but must end in at least ${formatShape(needed)}`,
  );
  return [...shape.slice(0, -rank), ...produced];
}

function defineRealTransform(rank: number) {
  return defineOp(nameOf("RFFT", rank), {
    inputs: { input: "Treal", fft_length: "int32" },
    outputs: { output: "Tcomplex" },
    attrs: BOTH_TYPES,
    constants: ["fft_length"],
    shape: (inputs, attrs) => realTransformShape(inputs, attrs, rank, false),
    lower: ({ input, fft_length }, { Tcomplex }, shape) => {
      if (input.size === 0) return fill(shape, Tcomplex, 0);
      const signal = generate(shape.with(-1, fft_length[rank - 1]), Tcomplex, (at) => input.at(at));
      const rows = transform(signal, lastAxes(shape, 1));
      const kept = generate(shape, Tcomplex, (at) => rows.at(at));
      return transform(kept, lastAxes(shape, rank).slice(0, -1));
    },
    gradient: (dy, { inputs: { input, fft_length }, attrs: { Treal } }) => ({
      input: () => {
        const spectrum = padTo(dy, concat([splitShapeOf(dy, rank)[0], fft_length], 0));
        const signal = invoke("Real", { input: invoke(nameOf("IFFT", rank), { input: spectrum }), Tout: Treal });
        return padTo(mul(signal, productOf(fft_length, Treal)), shapeOf(input));
      },
    }),
    saves: ["fft_length"],
  });
}

function defineInverseRealTransform(rank: number) {
  return defineOp(nameOf("IRFFT", rank), {
    inputs: { input: "Tcomplex", fft_length: "int32" },
    outputs: { output: "Treal" },
    attrs: BOTH_TYPES,
    constants: ["fft_length"],
    shape: (inputs, attrs) => realTransformShape(inputs, attrs, rank, true),
    lower: ({ input, fft_length }, { Treal, Tcomplex }, shape) => {
      if (input.size === 0) return fill(shape, Treal, 0);
      const length = fft_length[rank - 1];
      const kept = generate(halved(shape), Tcomplex, (at) => input.at(at));
      const rows = inverseTransform(kept, lastAxes(shape, rank).slice(0, -1));
      // A bin and its mirror image add the same real part, so the one counts twice and the other is left zero.
      const doubled = generate(shape, Tcomplex, (at) => {
        const [bin, value] = [at[at.length - 1], rows.at(at)];
        return bin.equal(0).or(bin.mul(2).equal(length)).select(value, value.mul(2));
      });
      return inverseTransform(doubled, lastAxes(shape, 1)).cast(Treal);
    },
    gradient: (dy, { inputs: { input, fft_length }, attrs }) => ({
      input: () => {
        const spectrum = invoke(nameOf("RFFT", rank), { input: dy, fft_length, ...attrs });
        const last = (lengths: Tensor) => invoke("Gather", { params: lengths, indices: rank - 1 });
        const bins = range(0, last(splitShapeOf(spectrum, rank)[1]));
        const isOwnMirror = invoke("Equal", { x: invoke("FloorMod", { x: mul(bins, 2), y: last(fft_length) }), y: 0 });
        const weights = div(cast(where(isOwnMirror, 1, 2), attrs.Treal), productOf(fft_length, attrs.Treal));
        return padTo(mul(spectrum, cast(weights, attrs.Tcomplex)), shapeOf(input));
      },
    }),
    saves: ["fft_length"],
  });
}

export const FFT = defineComplexTransform(1, false);
export const FFT2D = defineComplexTransform(2, false);
export const FFT3D = defineComplexTransform(3, false);
export const IFFT = defineComplexTransform(1, true);
export const IFFT2D = defineComplexTransform(2, true);
export const IFFT3D = defineComplexTransform(3, true);
export const RFFT = defineRealTransform(1);
export const RFFT2D = defineRealTransform(2);
export const RFFT3D = defineRealTransform(3);
export const IRFFT = defineInverseRealTransform(1);
export const IRFFT2D = defineInverseRealTransform(2);
export const IRFFT3D = defineInverseRealTransform(3);
