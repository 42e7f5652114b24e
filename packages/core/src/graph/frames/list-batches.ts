// The `TensorList*` ops that move many elements at once.
import { attr, defineOp } from "../../ops/define.ts";
import { cast, concat, invoke, invokeAll, zerosShapedLike } from "../../ops/emit.ts";
import { indexVector, sizesAlong } from "../../ops/movement/index-tensors.ts";
import { type Tensor, tensor } from "../../runtime/index.ts";
import {
  type DType,
  ensure,
  formatShape,
  isKnown,
  mergeShapes,
  type PartialShape,
  UNKNOWN,
} from "../../tensor/index.ts";
import { lengthOf } from "../list-calls.ts";
import {
  elementShape,
  newList,
  numberIn,
  OF_DTYPE,
  OF_DTYPE_AND_SHAPE,
  resizedLike,
  rowShapeOf,
  shapeIn,
} from "../ops/list-arguments.ts";
import { rowsOf, TensorList } from "../tensor-list.ts";

function numbersIn({ shape, knownValues }: Tensor): number[] {
  ensure(shape.length === 1, () => `indices and lengths must be vectors, but one has shape ${formatShape(shape)}`);
  return knownValues as number[];
}

export const TensorListGather = defineOp("TensorListGather", {
  inputs: { input_handle: "variant", indices: "int32", element_shape: "int32" },
  outputs: { values: "element_dtype" },
  attrs: OF_DTYPE,
  sizedBy: ["indices", "element_shape"],
  shape: ({ indices, element_shape }) =>
    elementShape(element_shape)?.toSpliced(0, 0, indices.shape?.[0] ?? UNKNOWN) ?? null,
  run: ({ input_handle, indices, element_shape }, { element_dtype }) =>
    TensorList.of(input_handle, element_dtype).gather(numbersIn(indices), shapeIn(element_shape)),
  gradient: (data, { inputs: { input_handle: list, indices } }) => ({
    input_handle() {
      const summed = invoke("UnsortedSegmentSum", { data, segment_ids: indices, num_segments: lengthOf(list) });
      return invoke("TensorListFromTensor", { tensor: summed, element_shape: rowShapeOf(data) });
    },
  }),
  saves: ["indices"],
});

/** `list`, with the rows of `stacked` at `indices`. It grows to hold them. */
function scatter(list: TensorList, stacked: Tensor, indices: Tensor): Tensor {
  const [rows, positions, { items }] = [rowsOf(stacked), numbersIn(indices), list];
  ensure(rows.length === positions.length, () => `there are ${positions.length} indices for ${rows.length} rows`);
  for (const [row, index] of positions.entries()) {
    ensure(index >= 0, () => `indices holds ${index}, but must not be negative`);
    items[index] = rows[row];
  }
  return list.withItems(items).handle();
}

function scatterGradient(input_handle: Tensor, { inputs }: { inputs: { tensor: Tensor; indices: Tensor } }) {
  const { tensor: stacked, indices } = inputs;
  const element_dtype = stacked.dtype;
  return {
    tensor: () =>
      invoke("TensorListGather", { input_handle, indices, element_shape: rowShapeOf(stacked), element_dtype }),
  };
}

export const TensorListScatter = defineOp("TensorListScatter", {
  inputs: { tensor: "element_dtype", indices: "int32", element_shape: "shape_type" },
  outputs: { output_handle: "variant" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["indices", "element_shape"],
  shape: () => [],
  run: ({ tensor: stacked, indices, element_shape }) =>
    scatter(newList(stacked.dtype, element_shape), stacked, indices),
  gradient: scatterGradient,
  saves: ["indices"],
});

export const TensorListScatterV2 = defineOp("TensorListScatterV2", {
  inputs: { tensor: "element_dtype", indices: "int32", element_shape: "shape_type", num_elements: "int32" },
  outputs: { output_handle: "variant" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["indices", "element_shape", "num_elements"],
  shape: () => [],
  run({ tensor: stacked, indices, element_shape, num_elements }) {
    const length = numberIn(num_elements);
    const fits = length === UNKNOWN || numbersIn(indices).every((index) => index < length);
    ensure(fits, () => `indices must be less than num_elements, which is ${length}`);
    return scatter(newList(stacked.dtype, element_shape, length === UNKNOWN ? 0 : length), stacked, indices);
  },
  gradient: scatterGradient,
  saves: ["indices"],
});

export const TensorListScatterIntoExistingList = defineOp("TensorListScatterIntoExistingList", {
  inputs: { input_handle: "variant", tensor: "element_dtype", indices: "int32" },
  outputs: { output_handle: "variant" },
  attrs: OF_DTYPE,
  sizedBy: ["indices"],
  shape: () => [],
  run: ({ input_handle, tensor: stacked, indices }) =>
    scatter(TensorList.of(input_handle, stacked.dtype), stacked, indices),
  gradient: (dy, { inputs }) => ({
    ...scatterGradient(dy, { inputs }),
    input_handle() {
      const keywords = { input_handle: dy, tensor: zerosShapedLike(inputs.tensor), indices: inputs.indices };
      return resizedLike(invoke("TensorListScatterIntoExistingList", keywords), inputs.input_handle);
    },
  }),
  saves: ["indices"],
});

const anyLength = (shape: PartialShape) => (shape?.length ? shape.with(0, UNKNOWN) : shape);

/** The elements end to end, and their lengths. `leading` gives the lengths of those that are unset. */
function concatenate(handle: Tensor, dtype: DType, stated: PartialShape, leading: readonly number[] = []): Tensor[] {
  const list = TensorList.of(handle, dtype);
  const { items } = list;
  const first = items.findIndex(Boolean);
  const declared = mergeShapes(anyLength(list.type.shape), anyLength(stated), "the list's elements and element_shape");
  const shape = first < 0 ? declared : mergeShapes(declared, anyLength(list.get(first, null).partialShape), "elements");
  ensure(shape?.length !== 0, () => "the elements are scalars, but must have rank 1 or more");
  const pieces = items.map((_, index) => list.get(index, shape?.with(0, leading[index] ?? UNKNOWN) ?? null));
  const lengths = cast(sizesAlong(pieces, tensor(0, [], "int32")), "int64");
  if (pieces.length > 0) return [pieces.length === 1 ? pieces[0] : concat(pieces, 0), lengths];
  const empty = shape?.with(0, 0) ?? null;
  ensure(isKnown(empty), () => `the list is empty, and its elements' shape is only known as ${formatShape(shape)}`);
  return [tensor([], empty, dtype), lengths];
}

function concatGradient([dy]: Tensor[], { output: [, lengths] }: { output: Tensor[] }) {
  const anyShape = tensor(UNKNOWN, [], "int32");
  return { input_handle: () => invoke("TensorListSplit", { tensor: dy, element_shape: anyShape, lengths }) };
}

export const TensorListConcat = defineOp("TensorListConcat", {
  inputs: { input_handle: "variant" },
  outputs: { tensor: "element_dtype", lengths: "int64" },
  attrs: { ...OF_DTYPE, element_shape: attr.shape(null) },
  shape: (_, { element_shape }) => [anyLength(element_shape), [UNKNOWN]],
  run: ({ input_handle }, { element_dtype, element_shape }) => concatenate(input_handle, element_dtype, element_shape),
  gradient: concatGradient,
  saves: ["lengths"],
});

export const TensorListConcatV2 = defineOp("TensorListConcatV2", {
  inputs: { input_handle: "variant", element_shape: "shape_type", leading_dims: "int64" },
  outputs: { tensor: "element_dtype", lengths: "int64" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["element_shape", "leading_dims"],
  shape: ({ element_shape }) => [anyLength(elementShape(element_shape)), [UNKNOWN]],
  run: ({ input_handle, element_shape, leading_dims }, { element_dtype }) =>
    concatenate(input_handle, element_dtype, shapeIn(element_shape), leading_dims.knownValues),
  gradient: concatGradient,
  saves: ["lengths"],
});

export const TensorListSplit = defineOp("TensorListSplit", {
  inputs: { tensor: "element_dtype", element_shape: "shape_type", lengths: "int64" },
  outputs: { output_handle: "variant" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["element_shape", "lengths"],
  shape: () => [],
  run({ tensor: value, element_shape, lengths }) {
    const { length } = numbersIn(lengths);
    const pieces = length === 0 ? [] : invokeAll("SplitV", { value, size_splits: lengths, axis: 0, num_split: length });
    const items = pieces.map((source) => ({ source }));
    return newList(value.dtype, element_shape).withItems(items).handle();
  },
  gradient: (input_handle, { inputs: { tensor: value, lengths: leading_dims }, attrs: { element_dtype } }) => ({
    tensor() {
      const element_shape = concat([indexVector([UNKNOWN]), rowShapeOf(value)], 0);
      return invoke("TensorListConcatV2", { input_handle, element_shape, leading_dims, element_dtype });
    },
  }),
  saves: ["lengths"],
});

export const TensorListConcatLists = defineOp("TensorListConcatLists", {
  inputs: { input_a: "variant", input_b: "variant" },
  outputs: { output: "variant" },
  attrs: OF_DTYPE,
  shape: () => [],
  run({ input_a, input_b }, { element_dtype }) {
    const [a, b] = [input_a, input_b].map((list) => TensorList.of(list, element_dtype));
    return a.withItems([...a.items, ...b.items]).handle();
  },
});
