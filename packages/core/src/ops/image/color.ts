import { accumulatorOf, concatenate, generate, type LazyTensor, reduce, type Scalar } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  FLOAT_TYPES,
  formatShape,
  type PartialShape,
  UNKNOWN,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, allAxesOf, cast, div, invoke, invokeAll, mul, sub, sum, type Tensor, where } from "../emit.ts";
import { refuseGradient } from "../refuse-gradient.ts";

const COLOR_TYPE = { T: attr.type(FLOAT_TYPES, "float32") };
const ADJUSTED_TYPE = { T: attr.type(["float16", "float32"], "float32") };

function colorShape({ shape }: TensorInfo, rank: number): PartialShape {
  const channels = withRankAtLeast(shape, rank, "images")?.at(-1) ?? UNKNOWN;
  ensure([3, UNKNOWN].includes(channels), () => `images has shape ${formatShape(shape)}, but must have 3 channels`);
  return shape;
}

function mapColors(images: LazyTensor, convert: (color: Scalar[]) => Scalar[]): LazyTensor {
  const pixels = images.reshape([images.size / 3, 3]);
  const channels = [0, 1, 2].map((channel) =>
    generate([images.size / 3, 1], images.dtype, ([pixel]) => {
      return convert([0, 1, 2].map((source) => pixels.at([pixel, source])))[channel];
    }),
  );
  return concatenate(channels, 1).reshape(images.shape);
}

/** The hue in turns, the largest channel, and how far the smallest is below it. */
function analyze([red, green, blue]: Scalar[]): { hue: Scalar; value: Scalar; chroma: Scalar } {
  const value = red.max(green).max(blue);
  const chroma = value.sub(red.min(green).min(blue));
  const byLargest = (ifRed: Scalar, ifGreen: Scalar, ifBlue: Scalar) =>
    red.equal(value).select(ifRed, green.equal(value).select(ifGreen, ifBlue));
  const offset = byLargest(green.sub(blue), blue.sub(red), red.sub(green)).div(chroma.mul(6));
  const turns = offset.add(byLargest(red.like(0), red.like(1 / 3), red.like(2 / 3)));
  return { hue: chroma.greater(0).select(turns.less(0).select(turns.add(1), turns), 0), value, chroma };
}

function synthesize(hue: Scalar, value: Scalar, chroma: Scalar): Scalar[] {
  const distance = (sector: number) => hue.mul(6).sub(sector).abs();
  const shortfalls = [distance(3).neg().add(2), distance(2).sub(1), distance(4).sub(1)];
  return shortfalls.map((shortfall) => value.sub(chroma.mul(shortfall.clamp(0, 1))));
}

function toHsv(color: Scalar[]): Scalar[] {
  const { hue, value, chroma } = analyze(color);
  return [hue, value.greater(0).select(chroma.div(value), 0), value];
}

/** Where channels tie, the first counts as the largest or the smallest. */
function gradientOfHsv(dy: Tensor, images: Tensor, hsv: Tensor): Tensor {
  const split = (value: Tensor) => invokeAll("Split", { value, axis: -1, num_split: 3 });
  const turn = (input: Tensor, shift: number) => invoke("Roll", { input, shift, axis: -1 });
  const divide = (x: Tensor, y: Tensor) => invoke("DivNoNan", { x, y });
  const mark = (op: string) => {
    const indices = invoke(op, { input: images, dimension: -1, output_type: "int32" });
    return cast(invoke("OneHot", { indices, depth: 3, on_value: 1, off_value: 0 }), dy.dtype);
  };
  const [largest, smallest] = [mark("ArgMax"), mark("ArgMin")];
  const [dHue, dSaturation, dValue] = split(dy);
  const [, saturation, value] = split(hsv);
  const weigh = (weights: Tensor) => sum(mul(weights, images), -1, true);
  // The chroma, and the difference that sets the hue, are linear in the color, with these weights.
  const [spread, skew] = [sub(largest, smallest), sub(turn(largest, 1), turn(largest, -1))];
  const chroma = weigh(spread);
  const hueSlope = divide(sub(skew, mul(spread, divide(weigh(skew), chroma))), mul(chroma, 6));
  const saturationSlope = where(
    invoke("Greater", { x: value, y: 0 }),
    div(sub(spread, mul(largest, saturation)), value),
    0,
  );
  return add(add(mul(dHue, hueSlope), mul(dSaturation, saturationSlope)), mul(dValue, largest));
}

export const RGBToHSV = defineOp("RGBToHSV", {
  inputs: { images: "T" },
  outputs: { output: "T" },
  attrs: COLOR_TYPE,
  shape: ({ images }) => colorShape(images, 1),
  lower: ({ images }) => mapColors(images, toHsv),
  gradient: (dy, { inputs, output }) => ({ images: () => gradientOfHsv(dy, inputs.images, output) }),
});

export const HSVToRGB = defineOp("HSVToRGB", {
  inputs: { images: "T" },
  outputs: { output: "T" },
  attrs: COLOR_TYPE,
  shape: ({ images }) => colorShape(images, 1),
  lower: ({ images }) => mapColors(images, ([hue, saturation, value]) => synthesize(hue, value, saturation.mul(value))),
  gradient: null,
});

export const AdjustHue = defineOp("AdjustHue", {
  inputs: { images: "T", delta: "float32" },
  outputs: { output: "T" },
  attrs: ADJUSTED_TYPE,
  shape: ({ images, delta }) => {
    withRank(delta.shape, 0, "delta");
    return colorShape(images, 3);
  },
  lower: ({ images, delta }) =>
    mapColors(images, (color) => {
      const { hue, value, chroma } = analyze(color);
      const turned = hue.add(delta.scalar);
      return synthesize(turned.sub(turned.floor()), value, chroma);
    }),
  ...refuseGradient("AdjustHue"),
});

export const AdjustSaturation = defineOp("AdjustSaturation", {
  inputs: { images: "T", scale: "float32" },
  outputs: { output: "T" },
  attrs: ADJUSTED_TYPE,
  shape: ({ images, scale }) => {
    withRank(scale.shape, 0, "scale");
    return colorShape(images, 3);
  },
  lower: ({ images, scale }) =>
    mapColors(images, (color) => {
      const [hue, saturation, value] = toHsv(color);
      return synthesize(hue, value, saturation.mul(scale.scalar).clamp(0, 1).mul(value));
    }),
  ...refuseGradient("AdjustSaturation"),
});

export const AdjustContrastv2 = defineOp("AdjustContrastv2", {
  inputs: { images: "T", contrast_factor: "float32" },
  outputs: { output: "T" },
  attrs: ADJUSTED_TYPE,
  shape: ({ images, contrast_factor }) => {
    withRank(contrast_factor.shape, 0, "contrast_factor");
    return withRankAtLeast(images.shape, 3, "images");
  },
  lower: ({ images, contrast_factor }, { T }) => {
    const [height, width, depth] = images.shape.slice(-3);
    const means = generate([...images.shape.slice(0, -3), 1, 1, depth], accumulatorOf(T), (at) => {
      const total = reduce("sum", [height, width], (pixel) => images.at(at.toSpliced(-3, 2, ...pixel)));
      return total.div(height * width);
    });
    return generate(images.shape, T, (at) => {
      const mean = means.broadcastAt(at);
      return images.at(at).sub(mean).mul(contrast_factor.scalar).add(mean);
    });
  },
  gradient: (dy, { inputs: { images, contrast_factor } }) => ({
    // The op is its own adjoint.
    images: () => invoke("AdjustContrastv2", { images: dy, contrast_factor }),
    contrast_factor: () => {
      const means = invoke("AdjustContrastv2", { images, contrast_factor: 0 });
      return sum(cast(mul(dy, sub(images, means)), "float32"), allAxesOf(dy));
    },
  }),
  saves: ["images", "contrast_factor"],
});
