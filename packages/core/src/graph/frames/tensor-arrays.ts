// TensorFlow 1's tensor arrays. Each is a cell that holds a list, so its ops never wait, and tapes see list ops.
import { attr, defineOp } from "../../ops/define.ts";
import { accumulate, invoke, invokeAll, zerosLike } from "../../ops/emit.ts";
import { ambient, dispose, Owner, resourceHandle, type Tensor, tensor } from "../../runtime/index.ts";
import type { Arguments, AttrDeclarations, OpEntry } from "../../table/index.ts";
import { ensure, indices, UNKNOWN } from "../../tensor/index.ts";
import { lengthOf, spellShape } from "../list-calls.ts";
import { elementShapeOf } from "../ops/list-arguments.ts";
import { StepResource } from "./steps.ts";

class TensorArray extends StepResource {
  readonly #grows: boolean;
  /** The indices that are known to have been written. A gradient's array has none: it sums its writes. */
  readonly #written: Set<number> | undefined;
  readonly #gradients = new Map<string, Tensor>();
  list: Tensor;

  constructor(list: Tensor, grows: boolean, isGradient = false) {
    super();
    this.list = list.share(Owner.internal);
    this.#grows = grows;
    this.#written = isGradient ? undefined : new Set();
  }

  /** Replaces the list by `change` of it, which writes at `positions`. */
  write(positions: readonly number[] | undefined, change: (list: Tensor, grows: boolean) => Tensor): void {
    const length = this.#grows ? undefined : lengthOf(this.list).knownValues?.[0];
    for (const index of positions ?? []) {
      ensure(
        index < (length ?? Number.POSITIVE_INFINITY),
        () => `index is ${index}, but the array has ${length} elements`,
      );
      ensure(!this.#written?.has(index), () => `index ${index} has already been written`);
      this.#written?.add(index);
    }
    using earlier = this.list.share();
    const changed = this.#written
      ? change(earlier, this.#grows)
      : accumulate(earlier, change(zerosLike(earlier), false));
    this.list.dispose();
    this.list = changed.share(Owner.internal);
  }

  /** The handle of the array that gathers its gradient for `source`. */
  gradient(source: string): Tensor {
    const handle =
      this.#gradients.get(source) ?? resourceHandle(new TensorArray(zerosLike(this.list), false, true), Owner.internal);
    this.#gradients.set(source, handle);
    return handle;
  }

  protected clear(): void {
    dispose([this.list, this.#gradients]);
  }
}

const arrayOf = (handle: Tensor) => StepResource.find(handle, TensorArray, "tensor array");

function defineArrayOp<
  const Inputs extends Arguments,
  const Outputs extends Arguments,
  const Attrs extends AttrDeclarations,
>(name: string, entry: OpEntry<Inputs, Outputs, Attrs, never, Tensor>) {
  const whenRecorded: typeof entry.whenRecorded = (inputs, attrs) => {
    const { handle } = inputs as { handle?: Tensor };
    const isAtHand = ambient.tracer === undefined && handle?.value.resource !== undefined;
    return isAtHand ? entry.run?.(inputs as Parameters<NonNullable<typeof entry.run>>[0], attrs) : undefined;
  };
  return defineOp(name, { ...entry, isStateful: true, whenRecorded });
}

export const TensorArrayV3 = defineOp("TensorArrayV3", {
  inputs: { size: "int32" },
  outputs: { handle: "resource", flow: "float32" },
  attrs: {
    dtype: attr.type(),
    element_shape: attr.shape(null),
    dynamic_size: attr.bool(false),
    clear_after_read: attr.bool(true),
    identical_element_shapes: attr.bool(false),
    tensor_array_name: attr.string(""),
  },
  shape: () => [null, []],
  isStateful: true,
  run({ size }, { dtype, element_shape, dynamic_size }) {
    const keywords = { element_shape: spellShape(element_shape), num_elements: size, element_dtype: dtype };
    return [resourceHandle(new TensorArray(invoke("TensorListReserve", keywords), dynamic_size)), tensor(0)];
  },
  gradient: null,
});

export const TensorArrayWriteV3 = defineArrayOp("TensorArrayWriteV3", {
  inputs: { handle: "resource", index: "int32", value: "T", flow_in: "float32" },
  outputs: { flow_out: "float32" },
  attrs: { T: attr.type() },
  shape: () => [],
  run({ handle, index, value: item, flow_in }) {
    arrayOf(handle).write(index.knownValues, (input_handle, grows) =>
      invoke("TensorListSetItem", { input_handle, index, item, resize_if_index_out_of_bounds: grows }),
    );
    return flow_in.share();
  },
});

export const TensorArrayScatterV3 = defineArrayOp("TensorArrayScatterV3", {
  inputs: { handle: "resource", indices: "int32", value: "T", flow_in: "float32" },
  outputs: { flow_out: "float32" },
  attrs: { T: attr.type() },
  shape: () => [],
  run({ handle, indices: positions, value, flow_in }) {
    arrayOf(handle).write(positions.knownValues, (input_handle) =>
      invoke("TensorListScatterIntoExistingList", { input_handle, tensor: value, indices: positions }),
    );
    return flow_in.share();
  },
});

export const TensorArraySplitV3 = defineArrayOp("TensorArraySplitV3", {
  inputs: { handle: "resource", value: "T", lengths: "int64", flow_in: "float32" },
  outputs: { flow_out: "float32" },
  attrs: { T: attr.type() },
  shape: () => [],
  run({ handle, value, lengths, flow_in }) {
    arrayOf(handle).write(indices(lengths.partialShape?.[0] ?? 0), (list) =>
      invoke("TensorListSplit", { tensor: value, element_shape: elementShapeOf(list), lengths }),
    );
    return flow_in.share();
  },
});

export const TensorArrayReadV3 = defineArrayOp("TensorArrayReadV3", {
  inputs: { handle: "resource", index: "int32", flow_in: "float32" },
  outputs: { value: "dtype" },
  attrs: { dtype: attr.type() },
  shape: () => null,
  run: ({ handle, index }, { dtype: element_dtype }) =>
    invoke("TensorListGetItem", { input_handle: arrayOf(handle).list, index, element_shape: UNKNOWN, element_dtype }),
});

export const TensorArrayGatherV3 = defineArrayOp("TensorArrayGatherV3", {
  inputs: { handle: "resource", indices: "int32", flow_in: "float32" },
  outputs: { value: "dtype" },
  attrs: { dtype: attr.type(), element_shape: attr.shape(null) },
  shape: ({ indices: { shape } }, { element_shape }) => element_shape && [shape?.[0] ?? UNKNOWN, ...element_shape],
  run: ({ handle, indices: positions }, { dtype, element_shape }) =>
    invoke("TensorListGather", {
      input_handle: arrayOf(handle).list,
      indices: positions,
      element_shape: spellShape(element_shape),
      element_dtype: dtype,
    }),
});

export const TensorArrayConcatV3 = defineArrayOp("TensorArrayConcatV3", {
  inputs: { handle: "resource", flow_in: "float32" },
  outputs: { value: "dtype", lengths: "int64" },
  attrs: { dtype: attr.type(), element_shape_except0: attr.shape(null) },
  shape: (_, { element_shape_except0: rest }) => [rest && [UNKNOWN, ...rest], [UNKNOWN]],
  run: ({ handle }, { dtype, element_shape_except0: rest }) =>
    invokeAll("TensorListConcat", {
      input_handle: arrayOf(handle).list,
      element_dtype: dtype,
      element_shape: rest && [UNKNOWN, ...rest],
    }),
});

export const TensorArraySizeV3 = defineArrayOp("TensorArraySizeV3", {
  inputs: { handle: "resource", flow_in: "float32" },
  outputs: { size: "int32" },
  shape: () => [],
  run: ({ handle }) => lengthOf(arrayOf(handle).list),
});

export const TensorArrayGradV3 = defineOp("TensorArrayGradV3", {
  inputs: { handle: "resource", flow_in: "float32" },
  outputs: { grad_handle: "resource", flow_out: "float32" },
  attrs: { source: attr.string() },
  shape: () => [null, []],
  isStateful: true,
  run: ({ handle, flow_in }, { source }) => [arrayOf(handle).gradient(source), flow_in],
});

export const TensorArrayCloseV3 = defineOp("TensorArrayCloseV3", {
  inputs: { handle: "resource" },
  outputs: {},
  shape: () => [],
  isStateful: true,
  run({ handle }) {
    arrayOf(handle).release();
    return [];
  },
});
