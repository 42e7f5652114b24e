// A sliding window seen from its input: which outputs, through which taps, does each input position reach?
//
// With a stride most pairs of position and tap reach nothing. So each padded position is written as
// `stride * quotient + dilation * phase`. The taps that reach an output are then `phase + period * step`, for every
// `step`, and both they and the outputs are affine in the quotient, the phase and the step. A backward op fills a table
// by quotient and phase, and the image is a view of that table.
import { accumulatorOf, generate, inBounds, type LazyTensor, reduce, type Scalar } from "../../ir/index.ts";
import { indices, type Shape } from "../../tensor/index.ts";
import { byPixel, coordinateOf, numberOf, type Window } from "./geometry.ts";

export interface Phases {
  /** What the table has in place of the image's spatial dimensions. */
  readonly shape: Shape;
  /** The extents of the steps. */
  readonly steps: Shape;
  /** What an entry of the table reaches at one step. The output and the tap can each be out of bounds. */
  reach(entry: readonly Scalar[], step: readonly Scalar[]): { output: Scalar[]; tap: Scalar[] };
  /** The image that a table holds. Both have the batch first and the channels last. */
  toImage(table: LazyTensor): LazyTensor;
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}

function splitDimension(window: Window, axis: number) {
  const [size, stride, dilation] = [window.input[axis], window.strides[axis], window.dilations[axis]];
  const [taps, before] = [window.kernel[axis], window.before[axis]];
  const common = greatestCommonDivisor(stride, dilation);
  const [period, hop] = [stride / common, dilation / common];
  const phases = Math.min(period, taps);
  const first = Math.max(Math.ceil((before - (phases - 1) * dilation) / stride), 0);
  const quotients = Math.max(Math.floor((size - 1 + before) / stride) - first + 1, 0);
  const inverseOfHop = indices(period).findIndex((factor) => (factor * hop) % period === 1 % period);
  return {
    extents: [quotients, phases],
    steps: Math.ceil(taps / period),
    isInOrder:
      stride === 1 || (dilation === 1 && phases === stride && before === first * stride && size % stride === 0),
    output: (quotient: Scalar, step: Scalar) => quotient.add(first).sub(step.mul(hop)),
    tap: (phase: Scalar, step: Scalar) => phase.add(step.mul(period)),
    entryOf(position: Scalar) {
      const padded = position.add(before);
      const phase = padded.div(common).mul(inverseOfHop).remainder(period);
      const quotient = (dilation === 1 ? padded : padded.sub(phase.mul(dilation))).div(stride).sub(first);
      return { at: [quotient, phase], exists: padded.remainder(common).equal(0) };
    },
  };
}

export function phasesOf(window: Window): Phases {
  const dimensions = window.input.map((_, axis) => splitDimension(window, axis));
  const isStrided = window.strides.some((stride) => stride > 1);
  return {
    shape: isStrided ? dimensions.flatMap(({ extents }) => extents) : window.input,
    steps: dimensions.map(({ steps }) => steps),
    reach: (entry, step) => ({
      output: dimensions.map(({ output }, axis) => output(entry[isStrided ? 2 * axis : axis], step[axis])),
      tap: dimensions.map(({ tap }, axis) => tap(isStrided ? entry[2 * axis + 1] : coordinateOf(0), step[axis])),
    }),
    toImage(table) {
      const shape = [window.batch, ...window.input, window.channels];
      if (dimensions.every(({ isInOrder }) => isInOrder)) return table.reshape(shape);
      const element = byPixel((batch, spatial, channel) => {
        const entries = dimensions.map(({ entryOf }, axis) => entryOf(spatial[axis]));
        const exists = entries.map((entry) => entry.exists).reduce((all, one) => all.and(one));
        return table.at([batch, ...entries.flatMap(({ at }) => at), channel], exists);
      });
      return generate(shape, table.dtype, element);
    },
  };
}

/**
 * The image in which each position sums what the windows that cover it send there. `isSent` is given an output's
 * position and a tap's number. Where windows do not overlap there is one term, and so no sum.
 */
export function gatherFromWindows(
  window: Window,
  gradient: LazyTensor,
  isSent?: (output: Scalar[], tap: Scalar) => Scalar,
): LazyTensor {
  const phases = phasesOf(window);
  const formula = byPixel((batch, entry, channel) =>
    reduce("sum", phases.steps, (step) => {
      const { output, tap } = phases.reach(entry, step);
      const at = [batch, ...output, channel];
      const value = gradient.at(at, inBounds(tap, window.kernel));
      return isSent ? isSent(at, numberOf(tap, window.kernel)).select(value, 0) : value;
    }),
  );
  return phases.toImage(
    generate([window.batch, ...phases.shape, window.channels], accumulatorOf(gradient.dtype), formula),
  );
}
