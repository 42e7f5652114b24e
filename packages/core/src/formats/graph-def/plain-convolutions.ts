// TensorFlow's CPU kernels lack most dilated convolutions and the gradients of grouped ones. Each of those equals a
// plain one whose filter has zeros in its gaps, so that is what a portable file holds.
import { type Graph, type GraphFunction, type GraphNode, trace } from "../../graph/index.ts";
import { execute, invoke, type Tensor } from "../../runtime/index.ts";
import { UNKNOWN } from "../../tensor/index.ts";

const LACKS_DILATION =
  /^(Conv3D|DepthwiseConv2dNative)$|^(Conv[23]D|DepthwiseConv2dNative)Backprop(Input|Filter)(V2)?$/;

/** The graphs made here, whose convolutions are plain even where their shapes do not show it. */
const rewrites = new WeakSet<Graph>();

const int32 = (op: string, x: Tensor | number[], y: Tensor | number[] | number) => invoke(op, { x, y, T: "int32" });
const shapeOf = (input: Tensor) => invoke("Shape", { input });
const sizeAt = (sizes: Tensor, axis: number) => invoke("GatherV2", { params: sizes, indices: axis, axis: 0 });
const pack = (values: Tensor[]) => invoke("Pack", { values });

/** How a filter of some sizes lies within a larger one. */
interface Embedding {
  readonly sizes: Tensor;
  embed(filter: Tensor): Tensor;
  extract(filter: Tensor): Tensor;
}

function dilated(given: Tensor, strides: number[]): Embedding {
  const sizes = int32("AddV2", int32("Mul", int32("Sub", given, 1), strides), 1);
  const slice = { begin: invoke("ZerosLike", { x: sizes }), end: sizes, strides };
  return {
    sizes,
    embed: (dy) => invoke("StridedSliceGrad", { shape: sizes, ...slice, dy }),
    extract: (input) => invoke("StridedSlice", { input, ...slice }),
  };
}

/** Each group's filter is one block on the diagonal. */
function grouped(given: Tensor, channels: Tensor): Embedding {
  const [height, width, perGroup, filters] = [0, 1, 2, 3].map((axis) => sizeAt(given, axis));
  const groups = int32("FloorDiv", channels, perGroup);
  const groupsOf = (limit: Tensor) =>
    int32("FloorDiv", invoke("Range", { start: 0, limit, delta: 1 }), int32("FloorDiv", limit, groups));
  const condition = int32("Equal", invoke("ExpandDims", { input: groupsOf(channels), axis: 1 }), groupsOf(filters));
  const masked = (t: Tensor) => invoke("SelectV2", { condition, t, e: invoke("ZerosLike", { x: t }) });
  const one = int32("FloorDiv", groups, groups);
  const byGroup = pack([height, width, groups, perGroup, filters]);
  return {
    sizes: pack([height, width, channels, filters]),
    embed: (input) => masked(invoke("Tile", { input, multiples: pack([one, one, groups, one]) })),
    extract: (all) => invoke("Sum", { input: invoke("Reshape", { tensor: masked(all), shape: byGroup }), axis: 2 }),
  };
}

/** A function that does what `node` does with a plain convolution; `undefined` if it needs none. */
export function plainConvolution(node: GraphNode): GraphFunction | undefined {
  const { op, inputs } = node;
  if (!LACKS_DILATION.test(op) || rewrites.has(node.graph)) return undefined;
  const { attrs, definition } = node.prototype;
  const dilations = attrs.dilations as number[];
  const channelAxis = String(attrs.data_format).startsWith("NC") ? 1 : dilations.length - 1;
  const strides = [...dilations.filter((_, axis) => axis !== 0 && axis !== channelAxis), 1, 1];
  const [givesInput, givesFilter] = [op.includes("BackpropInput"), op.includes("BackpropFilter")];
  const channels = (givesInput ? node.output() : inputs[0]).type.shape?.[channelAxis] ?? UNKNOWN;
  const isOneGroup = channels !== UNKNOWN && channels === (givesFilter ? node.output() : inputs[1]).type.shape?.[2];
  const mayBeGrouped = op.startsWith("Conv2D") && !isOneGroup;
  const isDilated = strides.some((stride) => stride !== 1);
  if (!mayBeGrouped && !isDilated) return undefined;

  const { definition: plain } = trace(`plain_${op}`, inputs, (first, second, ...rest) => {
    const embeddings: Embedding[] = [];
    const sizes = () => embeddings.at(-1)?.sizes ?? (givesFilter ? second : shapeOf(second));
    if (mayBeGrouped) {
      // The sizes of an input may leave out its batch and channels, and then there is one group.
      const isShort = givesInput && first.partialShape?.[0] === 2;
      const count = isShort ? sizeAt(sizes(), 2) : sizeAt(givesInput ? first : shapeOf(first), channelAxis);
      embeddings.push(grouped(sizes(), count));
    }
    if (isDilated) embeddings.push(dilated(sizes(), strides));
    const filter = givesFilter ? sizes() : embeddings.reduce((inner, { embed }) => embed(inner), second);
    const [result] = execute(definition, [first, filter, ...rest], { ...attrs, dilations: dilations.map(() => 1) });
    return [givesFilter ? embeddings.reduceRight((outer, { extract }) => extract(outer), result) : result];
  });
  rewrites.add(plain.graph);
  return plain;
}
