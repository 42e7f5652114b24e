// The `TensorList*` ops that loops use. The gradient of a list is a list of its length, in which unset means zero.
import { attr, defineOp } from "../../ops/define.ts";
import { invoke, invokeAll, shapeOf, zerosShapedLike } from "../../ops/emit.ts";
import { tensor } from "../../runtime/index.ts";
import { ensure, INDEX_TYPES, indices, UNKNOWN } from "../../tensor/index.ts";
import { lengthOf, spellShape } from "../list-calls.ts";
import { rowsOf, TensorList } from "../tensor-list.ts";
import {
  elementShape,
  elementShapeOf,
  newList,
  numberIn,
  OF_DTYPE,
  OF_DTYPE_AND_SHAPE,
  resizedLike,
  rowShapeOf,
  shapeIn,
} from "./list-arguments.ts";

export const EmptyTensorList = defineOp("EmptyTensorList", {
  inputs: { element_shape: "shape_type", max_num_elements: "int32" },
  outputs: { handle: "variant" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["element_shape", "max_num_elements"],
  shape: () => [],
  run: ({ element_shape, max_num_elements }, { element_dtype }) =>
    newList(element_dtype, element_shape, 0, numberIn(max_num_elements)).handle(),
  gradient: null,
});

export const TensorListReserve = defineOp("TensorListReserve", {
  inputs: { element_shape: "shape_type", num_elements: "int32" },
  outputs: { handle: "variant" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["element_shape", "num_elements"],
  shape: () => [],
  run: ({ element_shape, num_elements }, { element_dtype }) =>
    newList(element_dtype, element_shape, numberIn(num_elements)).handle(),
  gradient: null,
});

export const TensorListFromTensor = defineOp("TensorListFromTensor", {
  inputs: { tensor: "element_dtype", element_shape: "shape_type" },
  outputs: { output_handle: "variant" },
  attrs: OF_DTYPE_AND_SHAPE,
  sizedBy: ["element_shape"],
  shape: () => [],
  run: ({ tensor: stacked, element_shape }) =>
    newList(stacked.dtype, element_shape).withItems(rowsOf(stacked)).handle(),
  gradient: (input_handle, { inputs: { tensor: stacked }, attrs: { element_dtype } }) => ({
    tensor() {
      const num_elements = stacked.partialShape?.[0];
      return invoke("TensorListStack", {
        input_handle,
        element_shape: rowShapeOf(stacked),
        element_dtype,
        num_elements,
      });
    },
  }),
  saves: [],
});

export const TensorListStack = defineOp("TensorListStack", {
  inputs: { input_handle: "variant", element_shape: "int32" },
  outputs: { tensor: "element_dtype" },
  attrs: { ...OF_DTYPE, num_elements: attr.int(UNKNOWN) },
  sizedBy: ["element_shape"],
  shape: ({ element_shape }, { num_elements }) => elementShape(element_shape)?.toSpliced(0, 0, num_elements) ?? null,
  run({ input_handle, element_shape }, { element_dtype, num_elements }) {
    const list = TensorList.of(input_handle, element_dtype);
    const { length } = list;
    ensure([UNKNOWN, length].includes(num_elements), () => `num_elements is ${num_elements}, but must be ${length}`);
    return list.gather(indices(length), shapeIn(element_shape));
  },
  gradient: (dy) => ({
    input_handle: () => invoke("TensorListFromTensor", { tensor: dy, element_shape: rowShapeOf(dy) }),
  }),
  saves: [],
});

export const TensorListGetItem = defineOp("TensorListGetItem", {
  inputs: { input_handle: "variant", index: "int32", element_shape: "int32" },
  outputs: { item: "element_dtype" },
  attrs: OF_DTYPE,
  sizedBy: ["index", "element_shape"],
  shape: ({ element_shape }) => elementShape(element_shape),
  run: ({ input_handle, index, element_shape }, { element_dtype }) =>
    TensorList.of(input_handle, element_dtype).get(numberIn(index), shapeIn(element_shape)),
  gradient: (item, { inputs: { input_handle: list, index }, attrs: { element_dtype } }) => ({
    input_handle() {
      const sizes = { element_shape: elementShapeOf(list), num_elements: lengthOf(list) };
      const input_handle = invoke("TensorListReserve", { ...sizes, element_dtype });
      return invoke("TensorListSetItem", { input_handle, index, item });
    },
  }),
  saves: ["index"],
});

export const TensorListSetItem = defineOp("TensorListSetItem", {
  inputs: { input_handle: "variant", index: "int32", item: "element_dtype" },
  outputs: { output_handle: "variant" },
  attrs: { ...OF_DTYPE, resize_if_index_out_of_bounds: attr.bool(false) },
  sizedBy: ["index"],
  shape: () => [],
  acceptsPending: true,
  run({ input_handle, index, item }, { resize_if_index_out_of_bounds: grows }) {
    const [list, position] = [TensorList.of(input_handle, item.dtype), numberIn(index)];
    return list.with(position, item, Math.max(list.length, grows ? position + 1 : 0)).handle();
  },
  gradient: (input_handle, { inputs: { input_handle: list, index, item }, attrs }) => ({
    input_handle() {
      const cleared = invoke("TensorListSetItem", { input_handle, index, item: zerosShapedLike(item) });
      return attrs.resize_if_index_out_of_bounds ? resizedLike(cleared, list) : cleared;
    },
    item: () =>
      invoke("TensorListGetItem", { input_handle, index, element_shape: shapeOf(item), element_dtype: item.dtype }),
  }),
  saves: ["index"],
});

export const TensorListPushBack = defineOp("TensorListPushBack", {
  inputs: { input_handle: "variant", tensor: "element_dtype" },
  outputs: { output_handle: "variant" },
  attrs: OF_DTYPE,
  shape: () => [],
  acceptsPending: true,
  run({ input_handle, tensor: item }) {
    const list = TensorList.of(input_handle, item.dtype);
    return list.with(list.length, item, list.length + 1).handle();
  },
  gradient(input_handle, { inputs: { tensor: item }, attrs: { element_dtype } }) {
    const [rest, last] = invokeAll("TensorListPopBack", { input_handle, element_shape: shapeOf(item), element_dtype });
    return { input_handle: () => rest, tensor: () => last };
  },
  saves: [],
});

export const TensorListPopBack = defineOp("TensorListPopBack", {
  inputs: { input_handle: "variant", element_shape: "int32" },
  outputs: { output_handle: "variant", tensor: "element_dtype" },
  attrs: OF_DTYPE,
  sizedBy: ["element_shape"],
  shape: ({ element_shape }) => [[], elementShape(element_shape)],
  run({ input_handle, element_shape }, { element_dtype }) {
    const list = TensorList.of(input_handle, element_dtype);
    ensure(list.length > 0, () => "the list is empty");
    const last = list.get(list.length - 1, shapeIn(element_shape));
    return [list.resized(list.length - 1).handle(), last];
  },
  gradient: ([input_handle, last]) => ({
    input_handle: () => invoke("TensorListPushBack", { input_handle, tensor: last }),
  }),
  saves: [],
});

export const TensorListResize = defineOp("TensorListResize", {
  inputs: { input_handle: "variant", size: "int32" },
  outputs: { output_handle: "variant" },
  sizedBy: ["size"],
  shape: () => [],
  run: ({ input_handle, size }) => TensorList.of(input_handle).resized(numberIn(size)).handle(),
  gradient: (dy, { inputs }) => ({ input_handle: () => resizedLike(dy, inputs.input_handle) }),
  saves: [],
});

export const TensorListLength = defineOp("TensorListLength", {
  inputs: { input_handle: "variant" },
  outputs: { length: "int32" },
  shape: () => [],
  run: ({ input_handle }) => tensor(TensorList.of(input_handle).length, [], "int32"),
  gradient: null,
});

export const TensorListElementShape = defineOp("TensorListElementShape", {
  inputs: { input_handle: "variant" },
  outputs: { element_shape: "shape_type" },
  attrs: { shape_type: attr.type(INDEX_TYPES) },
  shape: () => null,
  run: ({ input_handle }, { shape_type }) => spellShape(TensorList.of(input_handle).type.shape, shape_type),
  gradient: null,
});
