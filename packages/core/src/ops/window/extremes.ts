// The greatest value in each window, where it lies, and the way back to it. Images here have their channels last.
import { generate, inBounds, type LazyTensor, loop, reduce, Scalar } from "../../ir/index.ts";
import { type DType, indices, type Shape, sizeOf } from "../../tensor/index.ts";
import { neutralOf } from "../reduce/along-axes.ts";
import { byPixel, coordinateOf, positionOf, underTap, type Window } from "./geometry.ts";
import { gatherFromWindows } from "./phases.ts";

/** Up to this many taps, a search is straight code with affine reads. */
const MOST_UNROLLED_TAPS = 27;

/** What competes at one tap: the image's value, plus the filter's if there is one. */
function candidates(window: Window, image: LazyTensor, filter: LazyTensor | undefined) {
  return byPixel((batch, output, channel) => (tap: Scalar[]) => {
    const position = underTap(window, output, tap);
    const value = image.at([batch, ...position, channel]);
    return {
      isInside: inBounds(position, window.input),
      value: filter ? value.add(filter.at([...tap, channel])) : value,
    };
  });
}

function resultShape({ batch, output, channels }: Window): Shape {
  return [batch, ...output, channels];
}

/** `floor` stands for the padding. */
export function windowMaxima(
  window: Window,
  image: LazyTensor,
  filter?: LazyTensor,
  floor = neutralOf("max", image.dtype),
): LazyTensor {
  return generate(resultShape(window), image.dtype, (at) =>
    reduce("max", window.kernel, (tap) => {
      const { isInside, value } = candidates(window, image, filter)(at)(tap);
      return isInside.select(value, floor);
    }),
  );
}

/** The number of the first tap that holds each window's maximum, or -1. One pass compares no value with its copy. */
export function winningTaps(window: Window, image: LazyTensor, filter?: LazyTensor): LazyTensor {
  const count = sizeOf(window.kernel);
  return generate(resultShape(window), "int32", (at) => {
    const candidateAt = candidates(window, image, filter)(at);
    const challenge = ([winner, best]: Scalar[], number: Scalar): Scalar[] => {
      const { isInside, value } = candidateAt(positionOf(number, window.kernel));
      const wins = isInside.and(winner.less(0).or(value.greater(best)));
      return [wins.select(number, winner), wins.select(value, best)];
    };
    const start = [coordinateOf(-1), Scalar.of(image.dtype, 0)];
    if (count > MOST_UNROLLED_TAPS) return loop(count, start, challenge)[0];
    return indices(count).map(coordinateOf).reduce(challenge, start)[0];
  });
}

/** Something about the spatial position that won each window. */
export function atWinners(
  window: Window,
  winners: LazyTensor,
  dtype: DType,
  element: (position: Scalar[]) => Scalar,
): LazyTensor {
  const formula = byPixel((batch, output, channel) => {
    const tap = positionOf(winners.at([batch, ...output, channel]), window.kernel);
    return element([batch, ...underTap(window, output, tap), channel]);
  });
  return generate(winners.shape, dtype, formula);
}

/** Gives each window's gradient to the position that won it. */
export function routeToWinners(window: Window, winners: LazyTensor, gradient: LazyTensor): LazyTensor {
  return gatherFromWindows(window, gradient, (output, tap) => winners.at(output).equal(tap)).cast(gradient.dtype);
}
