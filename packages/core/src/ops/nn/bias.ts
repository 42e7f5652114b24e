import { generate, type LazyTensor } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import {
  mergeDimensions,
  NUMBER_TYPES,
  type PartialShape,
  UNKNOWN,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, type Tensor, zerosShapedLike } from "../emit.ts";
import { reduceAxes } from "../reduce/along-axes.ts";
import { axesBesideChannels, channelAxis, FORMATS_2D } from "./channels.ts";

const ATTRS = { T: attr.type(NUMBER_TYPES), data_format: attr.choice(FORMATS_2D, "NHWC") };

type Operands<Item> = { readonly value: Item; readonly bias: Item };
type Layout = { readonly T: unknown; readonly data_format?: string };

const BIAS_ADD = {
  inputs: { value: "T", bias: "T" },
  outputs: { output: "T" },
  shape: ({ value, bias }: Operands<TensorInfo>, { data_format }: Layout): PartialShape => {
    const [length] = withRank(bias.shape, 1, "bias");
    const shape = withRankAtLeast(value.shape, 2, "value");
    if (shape === null) return null;
    const axis = channelAxis(data_format, shape.length);
    return shape.with(axis, mergeDimensions(shape[axis], length, "the channels of value and the length of bias"));
  },
  lower: ({ value, bias }: Operands<LazyTensor>, { data_format }: Layout): LazyTensor =>
    generate(value.shape, value.dtype, (at) => value.at(at).add(bias.at([at[channelAxis(data_format, value.rank)]]))),
  gradient: (dy: Tensor, { attrs }: { attrs: Layout }) => ({
    value: () => dy,
    bias: () => invoke("BiasAddGrad", { out_backprop: dy, data_format: attrs.data_format ?? "NHWC" }),
  }),
  saves: [],
} as const;

export const BiasAdd = defineOp("BiasAdd", { ...BIAS_ADD, attrs: ATTRS });
export const BiasAddV1 = defineOp("BiasAddV1", { ...BIAS_ADD, attrs: { T: ATTRS.T } });

export const BiasAddGrad = defineOp("BiasAddGrad", {
  inputs: { out_backprop: "T" },
  outputs: { output: "T" },
  attrs: ATTRS,
  shape: ({ out_backprop }, { data_format }) => {
    const shape = withRankAtLeast(out_backprop.shape, 2, "out_backprop");
    return [shape?.[channelAxis(data_format, shape.length)] ?? UNKNOWN];
  },
  lower: ({ out_backprop }, { T, data_format }) =>
    reduceAxes("sum", out_backprop, axesBesideChannels(data_format, out_backprop.rank)).cast(T),
  gradient: (bias, { inputs, attrs: { data_format } }) => ({
    out_backprop: () => invoke("BiasAdd", { value: zerosShapedLike(inputs.out_backprop), bias, data_format }),
  }),
  saves: [],
});
