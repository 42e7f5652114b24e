import { areCompatible, ensure, formatShape, mergeShapes, type Shape, UNKNOWN } from "../../tensor/index.ts";
import { sumDimensions } from "./arguments.ts";

/** The shape of tensors joined along `axis`, which is the only dimension where they may differ. */
export function joinedShape(shapes: readonly Shape[], axis: number): Shape {
  let common: Shape = shapes[0].with(axis, UNKNOWN);
  for (const [position, shape] of shapes.entries()) {
    ensure(
      areCompatible(common, shape),
      () =>
        `values[${position}] has shape ${formatShape(shape)}, ` +
        `but must match ${formatShape(shapes[0])} except along axis ${axis}`,
    );
    common = mergeShapes(common, shape.with(axis, UNKNOWN), "values") as Shape;
  }
  return common.with(axis, sumDimensions(shapes.map((shape) => shape[axis])));
}
