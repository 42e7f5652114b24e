// Kernels that are functions over typed arrays.
import { type Steps, type Tensor, type TensorLike, tensor, withAmbient } from "../runtime/index.ts";
import { type Attrs, byName, flatArguments, fromResults } from "../table/index.ts";
import {
  ensure,
  formatShape,
  isKnown,
  isOpaque,
  mergeShapes,
  type Shape,
  StatusError,
  toStatusError,
} from "../tensor/index.ts";
import { guarded } from "./callbacks.ts";
import { outputTypesOf } from "./dispatch.ts";
import type { Kernel, KernelCall } from "./kernel-registry.ts";

type Result = TensorLike | { readonly shape: Shape; readonly data: TensorLike };
export type ArrayFunction = (inputs: Record<string, unknown>, attrs: Attrs) => unknown;

function* settled(result: unknown): Generator<Promise<unknown>, unknown, void> {
  if (!(result instanceof Promise)) return result;
  let outcome: unknown;
  yield result.then(
    (value) => {
      outcome = value;
    },
    (thrown) => Promise.reject(toStatusError(thrown, "UNKNOWN")),
  );
  return outcome;
}

function toOutputs(call: KernelCall, returned: unknown): Tensor[] {
  const { definition, attrs } = call;
  const types = outputTypesOf(call);
  const results = types.length === 0 ? [] : fromResults<Result>(definition, returned);
  ensure(Array.isArray(results) && results.length === types.length, () => {
    return `its kernel must return an array of ${types.length} results, one for each output`;
  });
  return flatArguments(definition.outputs, attrs).map(({ name }, position) => {
    const [result, type] = [results[position], types[position]];
    const { data, shape } = Object(result).data === undefined ? { data: result, shape: type.shape } : Object(result);
    ensure(data !== undefined, () => `its kernel returned nothing for ${name}`);
    ensure(isKnown(shape ?? null), () => {
      return `the shape of ${name} is only known as ${formatShape(type.shape)}, so its kernel must return { shape, data }`;
    });
    mergeShapes(type.shape, shape, `the shapes that the shape function and the kernel give to ${name}`);
    try {
      return tensor(data, shape, type.dtype);
    } catch (thrown) {
      const { code, message } = toStatusError(thrown);
      throw new StatusError(code, `its kernel's result for ${name}: ${message}`);
    }
  });
}

/** `compute` gets copies of its inputs, and its results are copied, so it may change or keep either. */
export function arrayKernel(compute: ArrayFunction): Pick<Kernel, "deviceType" | "accepts" | "run"> {
  return {
    deviceType: "CPU",
    accepts: ({ inputs }) => !inputs.some(({ dtype }) => isOpaque(dtype)),
    *run(call): Steps {
      const { definition, attrs, inputs, device } = call;
      for (const input of inputs) yield input;
      const arrays = inputs.map((input) => ({ dtype: input.dtype, shape: input.shape, data: input.dataSync() }));
      const returned = yield* settled(guarded(() => compute(byName(definition.inputs, attrs, arrays), attrs)));
      return withAmbient({ device }, () => toOutputs(call, returned));
    },
  };
}
