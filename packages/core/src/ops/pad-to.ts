import { invoke, shapeOf, sub, type Tensor, zerosLike } from "./emit.ts";

/** `input`, with zeros added at the end of each dimension to make up `shape`. */
export function padTo(input: Tensor, shape: Tensor): Tensor {
  const missing = sub(shape, shapeOf(input));
  if (missing.knownValues?.every((count) => count === 0)) return input;
  return invoke("Pad", { input, paddings: invoke("Pack", { values: [zerosLike(missing), missing], axis: 1 }) });
}
