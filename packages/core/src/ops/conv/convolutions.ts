// Each kind of convolution is three ops. Any two of them give the gradients of the third.
import type { LazyTensor } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  ensure,
  FLOAT_TYPES,
  formatShape,
  INDEX_TYPES,
  mergeDimensions,
  mergeShapes,
  type PartialShape,
  partialSizeOf,
  type Shape,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, shapeOf, type Tensor } from "../emit.ts";
import { isChannelsFirst } from "../nn/channels.ts";
import {
  EXPLICIT_PADDING,
  formatOf,
  fromChannelsLast,
  LAYOUT_2D,
  LAYOUT_3D,
  outputShape,
  PADDING,
  shapeHeldBy,
  toChannelsLast,
  type WindowAttrs,
  windowOf,
} from "../window/geometry.ts";
import { type Convolution, convolve, filterGradient, imageGradient } from "./lowerings.ts";

type Info = { readonly shape: PartialShape };
type Inputs<Name extends string, Item> = Readonly<Record<Name, Item>>;
type Context<Name extends string> = { readonly inputs: Inputs<Name, Tensor>; readonly attrs: WindowAttrs };

/** Checks an image's shape against a filter's. A depthwise filter is `[...kernel, channels, multiplier]`. */
function describe(isDepthwise: boolean, image: PartialShape, filterShape: PartialShape, attrs: WindowAttrs) {
  const filter = withRank(filterShape, formatOf(attrs).length, "filter");
  const [kernel, [depth, width]] = [filter.slice(0, -2), filter.slice(-2)];
  const window = windowOf(image, "input", kernel, attrs);
  const complaint = (rule: string) => () =>
    `input has shape ${formatShape(image)} and filter has ${formatShape(filter)}, but ${rule}`;
  ensure(!kernel.includes(0), complaint("the filter's window must not be empty"));
  if (isDepthwise) {
    const groups = mergeDimensions(window.channels, depth, "the channels of input and filter");
    const output = outputShape(window, partialSizeOf([groups, width]));
    return { window, groups, groupChannels: 1, groupFilters: width, output };
  }
  const groups = window.channels === depth ? 1 : window.channels / depth;
  if (window.channels !== UNKNOWN && depth !== UNKNOWN) {
    ensure(
      Number.isInteger(groups) && groups > 0,
      complaint("the input's channels must be a multiple of the filter's"),
    );
    ensure(width === UNKNOWN || width % groups === 0, complaint(`the filters must divide into ${groups} groups`));
  }
  return { window, groups, groupChannels: depth, groupFilters: width / groups, output: outputShape(window, width) };
}

function grouped(filter: LazyTensor, { window, groups, groupChannels, groupFilters }: Convolution): LazyTensor {
  return filter.reshape([...window.kernel, groupChannels, groups * groupFilters]);
}

/** `input_sizes` may give the height and the width alone. */
function imageShapeFrom(sizes: TensorInfo, filter: Info, gradient: Info, attrs: WindowAttrs): Shape {
  const format = formatOf(attrs);
  if (format.length !== 4 || sizes.values?.length !== 2) return shapeHeldBy(sizes, "input_sizes", format.length);
  const [batch, channels] = [gradient.shape?.[0] ?? UNKNOWN, filter.shape?.[2] ?? UNKNOWN];
  const spatial = shapeHeldBy(sizes, "input_sizes", 2);
  return isChannelsFirst(format) ? [batch, channels, ...spatial] : [batch, ...spatial, channels];
}

/** The entries of the three ops, less their attrs. `suffix` ends the names of the backward two. */
function convolutionEntries(name: string, suffix: string, isDepthwise: boolean) {
  const names = [name, `${name}BackpropInput${suffix}`, `${name}BackpropFilter${suffix}`];
  const emit = (role: number, inputs: Inputs<string, Tensor>, attrs: WindowAttrs) => {
    const { strides, padding, explicit_paddings, data_format, dilations } = attrs;
    const explicit = explicit_paddings && { explicit_paddings };
    return invoke(names[role], { ...inputs, strides, padding, data_format, dilations, ...explicit });
  };
  const forward = (input: Tensor, filter: Tensor, attrs: WindowAttrs) => emit(0, { input, filter }, attrs);
  const toInput = (input: Tensor, filter: Tensor, out_backprop: Tensor, attrs: WindowAttrs) =>
    emit(1, { input_sizes: shapeOf(input), filter, out_backprop }, attrs);
  const toFilter = (input: Tensor, filter: Tensor, out_backprop: Tensor, attrs: WindowAttrs) =>
    emit(2, { input, filter_sizes: shapeOf(filter), out_backprop }, attrs);
  const checkGradient = (image: PartialShape, filter: PartialShape, gradient: Info, attrs: WindowAttrs) =>
    mergeShapes(gradient.shape, describe(isDepthwise, image, filter, attrs).output, "out_backprop and the convolution");
  const outputs = { output: "T" } as const;

  const convolution = {
    inputs: { input: "T", filter: "T" },
    outputs,
    shape: ({ input, filter }: Inputs<"input" | "filter", Info>, attrs: WindowAttrs) =>
      describe(isDepthwise, input.shape, filter.shape, attrs).output,
    lower: ({ input, filter }: Inputs<"input" | "filter", LazyTensor>, attrs: WindowAttrs) => {
      const plan = describe(isDepthwise, input.shape, filter.shape, attrs);
      const result = convolve(plan, toChannelsLast(input, plan.window), grouped(filter, plan));
      return fromChannelsLast(result.cast(input.dtype), plan.window);
    },
    gradient: (dy: Tensor, { inputs: { input, filter }, attrs }: Context<"input" | "filter">) => ({
      input: () => toInput(input, filter, dy, attrs),
      filter: () => toFilter(input, filter, dy, attrs),
    }),
    saves: ["input", "filter"],
  } as const;

  const backpropInput = {
    inputs: { input_sizes: "int32", filter: "T", out_backprop: "T" },
    outputs,
    constants: ["input_sizes"],
    shape: (inputs: Inputs<"input_sizes" | "filter" | "out_backprop", TensorInfo>, attrs: WindowAttrs) => {
      const image = imageShapeFrom(inputs.input_sizes, inputs.filter, inputs.out_backprop, attrs);
      checkGradient(image, inputs.filter.shape, inputs.out_backprop, attrs);
      return image;
    },
    lower: (
      { filter, out_backprop }: Inputs<"filter" | "out_backprop", LazyTensor>,
      attrs: WindowAttrs,
      shape: Shape,
    ) => {
      const plan = describe(isDepthwise, shape, filter.shape, attrs);
      const result = imageGradient(plan, toChannelsLast(out_backprop, plan.window), grouped(filter, plan));
      return fromChannelsLast(result.cast(filter.dtype), plan.window);
    },
    gradient: (dy: Tensor, { inputs: { filter, out_backprop }, attrs }: Context<"filter" | "out_backprop">) => ({
      filter: () => toFilter(dy, filter, out_backprop, attrs),
      out_backprop: () => forward(dy, filter, attrs),
    }),
    saves: ["filter", "out_backprop"],
  } as const;

  const backpropFilter = {
    inputs: { input: "T", filter_sizes: "int32", out_backprop: "T" },
    outputs,
    constants: ["filter_sizes"],
    shape: (inputs: Inputs<"input" | "filter_sizes" | "out_backprop", TensorInfo>, attrs: WindowAttrs) => {
      const filter = shapeHeldBy(inputs.filter_sizes, "filter_sizes", formatOf(attrs).length);
      checkGradient(inputs.input.shape, filter, inputs.out_backprop, attrs);
      return filter;
    },
    lower: (
      { input, out_backprop }: Inputs<"input" | "out_backprop", LazyTensor>,
      attrs: WindowAttrs,
      shape: Shape,
    ) => {
      const plan = describe(isDepthwise, input.shape, shape, attrs);
      const [image, gradient] = [input, out_backprop].map((operand) => toChannelsLast(operand, plan.window));
      return filterGradient(plan, image, gradient).cast(input.dtype).reshape(shape);
    },
    gradient: (dy: Tensor, { inputs: { input, out_backprop }, attrs }: Context<"input" | "out_backprop">) => ({
      input: () => toInput(input, dy, out_backprop, attrs),
      out_backprop: () => forward(input, dy, attrs),
    }),
    saves: ["input", "out_backprop"],
  } as const;

  return { convolution, backpropInput, backpropFilter };
}

const FLOATS = { T: attr.type(FLOAT_TYPES), strides: attr.ints() };
const PLANE = { ...EXPLICIT_PADDING, ...LAYOUT_2D, dilations: attr.ints([1, 1, 1, 1]) };

const plain = convolutionEntries("Conv2D", "", false);
const PLAIN_FLOATS = { ...FLOATS, use_cudnn_on_gpu: attr.bool(true), ...PLANE };
const PLAIN = { ...PLAIN_FLOATS, T: attr.type([...FLOAT_TYPES, "int32"]) };

export const Conv2D = defineOp("Conv2D", { ...plain.convolution, attrs: PLAIN });
export const Conv2DBackpropInput = defineOp("Conv2DBackpropInput", { ...plain.backpropInput, attrs: PLAIN });
export const Conv2DBackpropFilter = defineOp("Conv2DBackpropFilter", { ...plain.backpropFilter, attrs: PLAIN_FLOATS });

const depthwise = convolutionEntries("DepthwiseConv2dNative", "", true);
const DEPTHWISE = { ...FLOATS, ...PLANE };

export const DepthwiseConv2dNative = defineOp("DepthwiseConv2dNative", { ...depthwise.convolution, attrs: DEPTHWISE });
export const DepthwiseConv2dNativeBackpropInput = defineOp("DepthwiseConv2dNativeBackpropInput", {
  ...depthwise.backpropInput,
  attrs: DEPTHWISE,
});
export const DepthwiseConv2dNativeBackpropFilter = defineOp("DepthwiseConv2dNativeBackpropFilter", {
  ...depthwise.backpropFilter,
  attrs: DEPTHWISE,
});

const solid = convolutionEntries("Conv3D", "V2", false);
const SOLID = {
  ...FLOATS,
  strides: attr.ints(undefined, 5),
  ...PADDING,
  ...LAYOUT_3D,
  dilations: attr.ints([1, 1, 1, 1, 1]),
};

export const Conv3D = defineOp("Conv3D", { ...solid.convolution, attrs: SOLID });
export const Conv3DBackpropInputV2 = defineOp("Conv3DBackpropInputV2", {
  ...solid.backpropInput,
  inputs: { ...solid.backpropInput.inputs, input_sizes: "Tshape" },
  attrs: { ...SOLID, Tshape: attr.type(INDEX_TYPES, "int32") },
});
export const Conv3DBackpropFilterV2 = defineOp("Conv3DBackpropFilterV2", { ...solid.backpropFilter, attrs: SOLID });
