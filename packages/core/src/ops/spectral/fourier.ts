// The discrete Fourier transform of any length in n log n: Stockham's passes for a length whose prime factors are
// small, and Bluestein's convolution for the rest. Roots of unity come from the host, in float64.
import { concatenate, generate, type LazyTensor, literal, Scalar } from "../../ir/index.ts";
import { type DType, hostTensor, indices, sizeOf } from "../../tensor/index.ts";

/** In the order of the passes. Powers of two come last, where they keep the innermost runs whole vectors. */
const RADICES = [13, 11, 7, 5, 3, 8, 4, 2];

/** A longer table of roots is multiplied out on the device, from two short ones. */
const LONGEST_TABLE = 4096;

/** `exp(-2πi * numerator / denominator)`, exact at the quarter turns. */
function rootOfUnity(numerator: number, denominator: number): [number, number] {
  const angle = (-2 * Math.PI * numerator) / denominator;
  const parts: [number, number] = [Math.cos(angle), Math.sin(angle)];
  return (4 * numerator) % denominator === 0 ? [Math.round(parts[0]), Math.round(parts[1])] : parts;
}

function tableOfRoots(dtype: DType, count: number, denominator: number, numerator: (index: number) => number) {
  const parts = new Float64Array(2 * count);
  for (let index = 0; index < count; index++) parts.set(rootOfUnity(numerator(index), denominator), 2 * index);
  return literal(hostTensor(dtype, [count], parts));
}

/** At least `length` powers of the first root of unity of that order. */
function rootsOf(dtype: DType, length: number): LazyTensor {
  if (length <= LONGEST_TABLE) return tableOfRoots(dtype, length, length, (index) => index);
  const side = Math.ceil(Math.sqrt(length));
  const [coarse, fine] = [side, 1].map((step) => tableOfRoots(dtype, side, length, (index) => index * step));
  const products = generate([side, side], dtype, ([high, low]) => coarse.at([high]).mul(fine.at([low])));
  return products.stored().reshape([side * side]);
}

function rotate(value: Scalar, numerator: number, denominator: number): Scalar {
  const [real, imaginary] = rootOfUnity(numerator % denominator, denominator);
  if (imaginary === 0) return value.mul(real);
  if (real === 0) return Scalar.complex(value.imaginary.mul(-imaginary), value.real.mul(imaginary));
  return value.mul(Scalar.complex(value.like(real), imaginary));
}

/** A short transform, unrolled. Its outputs share their common parts, since equal expressions are one. */
function butterfly(values: Scalar[], output: number): Scalar {
  const radix = values.length;
  if (radix % 2 === 1) {
    return values.map((value, input) => rotate(value, input * output, radix)).reduce((sum, term) => sum.add(term));
  }
  const lower = output % (radix / 2);
  const [even, odd] = [0, 1].map((parity) => {
    const half = values.filter((_, input) => input % 2 === parity);
    return butterfly(half, lower);
  });
  const turned = rotate(odd, lower, radix);
  return output === lower ? even.add(turned) : even.sub(turned);
}

/** The radices whose product is `length`, if there are any. */
function factorize(length: number): number[] | undefined {
  if (length === 1) return [];
  const radix = RADICES.find((candidate) => length % candidate === 0);
  const rest = radix && factorize(length / radix);
  return rest ? [radix, ...rest] : undefined;
}

/** Before a pass, `[frequency, offset]` holds the transform of the samples at `offset`, `offset + stride` and so on. */
function stockham(signal: LazyTensor, radices: number[]): LazyTensor {
  const { dtype } = signal;
  const [outer, length, inner] = signal.shape;
  const roots = rootsOf(dtype, length);
  let [spectrum, done] = [signal, 1];
  for (const radix of radices) {
    const stride = length / done / radix;
    const input = spectrum.reshape([outer, done, radix, stride * inner]);
    const outputs = indices(radix).map((output) =>
      generate([outer, done, stride * inner], dtype, ([batch, frequency, offset]) => {
        const values = indices(radix).map((part) => {
          const value = input.at([batch, frequency, part, offset]);
          return part === 0 || done === 1 ? value : value.mul(roots.at([frequency.mul(part * stride)]));
        });
        return butterfly(values, output);
      }),
    );
    spectrum = concatenate(outputs, 1);
    done *= radix;
  }
  return spectrum.reshape(signal.shape);
}

/** Since `2jk = j² + k² - (k - j)²`, the transform is a convolution with a chirp, which may be done at any length. */
function bluestein(signal: LazyTensor): LazyTensor {
  const { dtype, shape } = signal;
  const length = shape[1];
  const padded = Math.min(...[1, 3, 5].map((odd) => odd * 2 ** Math.ceil(Math.log2((2 * length - 1) / odd))));
  const period = BigInt(2 * length);
  const chirp = tableOfRoots(dtype, length, 2 * length, (index) => Number(BigInt(index) ** 2n % period));
  const alongLength = (count: number, element: (at: Scalar[], position: Scalar) => Scalar) =>
    generate(shape.with(1, count), dtype, (at) => element(at, at[1]));
  const filter = generate([1, padded, 1], dtype, ([, lag]) => chirp.at([lag.min(lag.neg().add(padded))]).conjugate());
  const response = transformLines(filter);
  const spectrum = transformLines(alongLength(padded, (at, sample) => signal.at(at).mul(chirp.at([sample]))));
  const product = alongLength(padded, (at) => spectrum.at(at).mul(response.broadcastAt(at)).conjugate());
  const convolved = transformLines(product);
  return alongLength(length, (at, bin) =>
    convolved
      .at(at)
      .conjugate()
      .mul(chirp.at([bin]))
      .div(padded),
  );
}

/** Along the middle dimension of three. */
function transformLines(signal: LazyTensor): LazyTensor {
  const radices = factorize(signal.shape[1]);
  return radices ? stockham(signal, radices) : bluestein(signal);
}

/** The transform of a complex tensor that is not empty, along each of `axes`. */
export function transform(signal: LazyTensor, axes: readonly number[]): LazyTensor {
  const { shape } = signal;
  return axes.reduce((partial, axis) => {
    const lines = partial.reshape([sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))]);
    return transformLines(lines).reshape(shape);
  }, signal);
}

export function inverseTransform(spectrum: LazyTensor, axes: readonly number[]): LazyTensor {
  if (axes.length === 0) return spectrum;
  const conjugated = (input: LazyTensor, divisor: number) =>
    generate(input.shape, input.dtype, (at) => input.at(at).conjugate().div(divisor));
  return conjugated(transform(conjugated(spectrum, 1), axes), sizeOf(axes.map((axis) => spectrum.shape[axis])));
}
