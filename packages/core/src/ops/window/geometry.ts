// The geometry of a window that slides over an image, in any number of dimensions.
import { type Coordinate, type LazyTensor, Scalar } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  formatShape,
  indices,
  type PartialShape,
  type Shape,
  StatusError,
  stridesOf,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr } from "../define.ts";
import { shapeValue } from "../movement/arguments.ts";
import { channelAxis, FORMATS_2D, FORMATS_3D, isChannelsFirst } from "../nn/channels.ts";

export const PADDING = { padding: attr.choice(["SAME", "VALID"]) };
export const EXPLICIT_PADDING = {
  padding: attr.choice(["SAME", "VALID", "EXPLICIT"]),
  explicit_paddings: attr.ints([]),
};
export const LAYOUT_2D = { data_format: attr.choice(FORMATS_2D, "NHWC") };
export const LAYOUT_3D = { data_format: attr.choice(FORMATS_3D, "NDHWC") };

/** Each list has an item for every dimension of the image, in the order of `data_format`, which is NHWC if absent. */
export interface WindowAttrs {
  readonly strides: readonly number[];
  readonly padding: string;
  readonly explicit_paddings?: readonly number[];
  readonly data_format?: string;
  readonly dilations?: readonly number[];
  /** What some ops call `dilations`. */
  readonly rates?: readonly number[];
}

/** The lists cover the spatial dimensions only. In a shape function any size may be unknown. */
export interface Window {
  readonly format: string;
  readonly batch: number;
  readonly channels: number;
  readonly input: Shape;
  readonly kernel: Shape;
  readonly strides: readonly number[];
  readonly dilations: readonly number[];
  /** The padding in front. */
  readonly before: readonly number[];
  readonly output: Shape;
}

export function formatOf({ data_format }: WindowAttrs): string {
  return data_format ?? "NHWC";
}

function spatialPart<Item>(items: readonly Item[], format: string): Item[] {
  return isChannelsFirst(format) ? items.slice(2) : items.slice(1, -1);
}

/** The spatial items of a list of sizes or steps, checked. */
export function spatialSteps(list: readonly number[], name: string, format: string): number[] {
  const complaint = (rule: string) => `${name} is [${list}], but must ${rule}`;
  ensure(list.length === format.length, () => complaint(`have ${format.length} items`));
  ensure(Math.min(...list) > 0, () => complaint("be positive"));
  if (list[0] !== 1 || list[channelAxis(format, list.length)] !== 1) {
    throw new StatusError("UNIMPLEMENTED", complaint("be 1 for the batch and the channels"));
  }
  return spatialPart([...list], format);
}

function explicitPairs({ padding, explicit_paddings: list = [] }: WindowAttrs, format: string): number[][] {
  const complaint = (rule: string) => () => `explicit_paddings is [${list}], but must ${rule}`;
  const length = padding === "EXPLICIT" ? 2 * format.length : 0;
  ensure(list.length === length, complaint(`have ${length} items when padding is ${padding}`));
  const pairs = indices(format.length).map((axis) => [list[2 * axis] ?? 0, list[2 * axis + 1] ?? 0]);
  ensure(Math.min(...list) >= 0, complaint("not be negative"));
  const ends = [...pairs[0], ...pairs[channelAxis(format, format.length)]];
  ensure(Math.max(...ends) === 0, complaint("be 0 for the batch and the channels"));
  return spatialPart(pairs, format);
}

/** `name` is the argument that has, or gives, the shape `image`. */
export function windowOf(image: PartialShape, name: string, kernel: Shape, attrs: WindowAttrs): Window {
  const format = formatOf(attrs);
  const shape = withRank(image, format.length, name);
  const input = spatialPart(shape, format);
  const strides = spatialSteps(attrs.strides, "strides", format);
  const spacing = attrs.rates ?? attrs.dilations ?? shape.map(() => 1);
  const dilations = spatialSteps(spacing, attrs.rates ? "rates" : "dilations", format);
  const pairs = explicitPairs(attrs, format);
  const placements = input.map((size, axis) => {
    const [stride, reach] = [strides[axis], (kernel[axis] - 1) * dilations[axis] + 1];
    if (size === UNKNOWN) return [0, UNKNOWN];
    if (attrs.padding === "SAME") {
      const count = Math.ceil(size / stride);
      return [Math.max((count - 1) * stride + reach - size, 0) >> 1, count];
    }
    if (kernel[axis] === UNKNOWN) return [0, UNKNOWN];
    const [before, after] = pairs[axis];
    // TensorFlow truncates, so a window that is a little too large gives an empty result.
    const count = ((before + size + after - reach + stride) / stride) | 0;
    ensure(count >= 0, () => `${name} has shape ${formatShape(shape)}, too small for a window that spans ${reach}`);
    return [before, count];
  });
  const [before, output] = [0, 1].map((field) => placements.map((placement) => placement[field]));
  const channels = shape[channelAxis(format, shape.length)];
  return { format, batch: shape[0], channels, input, kernel, strides, dilations, before, output };
}

/** The shape of the windows' results, in the op's own format. */
export function outputShape({ format, batch, output, channels: own }: Window, channels = own): Shape {
  return isChannelsFirst(format) ? [batch, channels, ...output] : [batch, ...output, channels];
}

/** The shape that an input such as `filter_sizes` holds. */
export function shapeHeldBy(input: TensorInfo, name: string, rank: number): Shape {
  return withRank(shapeValue(input, name), rank, `the tensor that ${name} describes`);
}

export function toChannelsLast(image: LazyTensor, { format }: Window): LazyTensor {
  return isChannelsFirst(format) ? image.transpose([0, ...indices(image.rank).slice(2), 1]) : image;
}

export function fromChannelsLast(image: LazyTensor, { format }: Window): LazyTensor {
  return isChannelsFirst(format) ? image.transpose([0, image.rank - 1, ...indices(image.rank).slice(1, -1)]) : image;
}

export function coordinateOf(value: Coordinate): Scalar {
  return typeof value === "number" ? Scalar.of("int32", value) : value;
}

/** The row-major number of a position in `shape`. */
export function numberOf(position: readonly Scalar[], shape: Shape): Scalar {
  return stridesOf(shape).reduce((total, stride, axis) => total.add(position[axis].mul(stride)), coordinateOf(0));
}

export function positionOf(number: Scalar, shape: Shape): Scalar[] {
  return stridesOf(shape).map((stride, axis) => number.div(stride).remainder(shape[axis]));
}

/** The spatial position under `tap` of the window that gives `output`. In the padding it is out of bounds. */
export function underTap(window: Window, output: readonly Scalar[], tap: readonly Coordinate[]): Scalar[] {
  const { strides, dilations, before } = window;
  return output.map((at, axis) =>
    at.mul(strides[axis]).add(coordinateOf(tap[axis]).mul(dilations[axis])).sub(before[axis]),
  );
}

/** Makes a function of the parts of a channels-last position into one of the whole. */
export function byPixel<Result>(
  body: (batch: Scalar, spatial: Scalar[], channel: Scalar) => Result,
): (at: Scalar[]) => Result {
  return (at) => body(at[0], at.slice(1, -1), at[at.length - 1]);
}
