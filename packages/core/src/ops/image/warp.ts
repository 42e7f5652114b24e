import { castTo, generate, type Scalar } from "../../ir/index.ts";
import { ensure, FLOAT_TYPES, formatShape, UNKNOWN, withRank } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { div, invoke, invokeAll, reshape, type Tensor } from "../emit.ts";
import { divideExactly, nearestPixel, toPixel } from "./coordinates.ts";
import { heightAndWidthOf, positiveValues } from "./shapes.ts";

/** Where a pixel that is projected to infinity reads from. */
const OUTSIDE = -2;

const wholeTimes = (position: Scalar, period: number) => divideExactly(position, position.like(period)).trunc();

/** Each brings a position outside `[0, size - 1]` back, to within a pixel. */
const FOLDS: Record<string, (position: Scalar, size: number) => Scalar> = {
  NEAREST: (position) => position,
  REFLECT: (position, size) => {
    const rest = position.sub(wholeTimes(position, 2 * size).mul(2 * size));
    const before = rest.less(-size).select(rest.add(2 * size), rest.neg().sub(1));
    const after = rest.less(size).select(rest, rest.like(2 * size - 1).sub(rest));
    return position.less(0).select(before, after);
  },
  // TensorFlow counts periods of `size - 1`, and steps by `size`.
  WRAP: (position, size) => {
    const periods = wholeTimes(position, size - 1);
    const shift = position.less(0).select(periods.sub(1), position.greater(size - 1).select(periods, 0));
    return position.sub(shift.mul(size));
  },
};

function fold(position: Scalar, size: number, mode: string): Scalar {
  if (mode === "CONSTANT") return position;
  return size <= 1 ? position.like(0) : FOLDS[mode](position, size).clamp(0, size - 1);
}

/** The eight parameters of each inverse transform. */
function invertTransforms(transforms: Tensor): Tensor {
  const paddings = [
    [0, 0],
    [0, 1],
  ];
  const matrices = reshape(invoke("PadV2", { input: transforms, paddings, constant_values: 1 }), [-1, 3, 3]);
  const value = reshape(invoke("MatrixInverse", { input: matrices }), [-1, 9]);
  const [parameters, scale] = invokeAll("SplitV", { value, size_splits: [8, 1], axis: 1, num_split: 2 });
  return div(parameters, scale);
}

export const ImageProjectiveTransformV3 = defineOp("ImageProjectiveTransformV3", {
  inputs: { images: "dtype", transforms: "float32", output_shape: "int32", fill_value: "float32" },
  outputs: { transformed_images: "dtype" },
  attrs: {
    dtype: attr.type(["uint8", "int32", "int64", ...FLOAT_TYPES]),
    interpolation: attr.choice(["NEAREST", "BILINEAR"]),
    fill_mode: attr.choice(["CONSTANT", "NEAREST", "REFLECT", "WRAP"], "CONSTANT"),
  },
  constants: ["output_shape"],
  shape: ({ images, transforms, output_shape, fill_value }) => {
    const [batch, , , depth] = withRank(images.shape, 4, "images");
    const [count, parameters] = withRank(transforms.shape, 2, "transforms");
    ensure(
      [8, UNKNOWN].includes(parameters) && (batch === UNKNOWN || [1, batch, UNKNOWN].includes(count)),
      () => `transforms has shape ${formatShape(transforms.shape)}, but must be [1,8] or ${formatShape([batch, 8])}`,
    );
    withRank(fill_value.shape, 0, "fill_value");
    return [batch, ...positiveValues(output_shape, 2, "output_shape"), depth];
  },
  lower: ({ images, transforms, fill_value }, { dtype, interpolation, fill_mode }, shape) => {
    const [, height, width] = images.shape;
    // Each position is found once for all its channels.
    const [columns, rows] = [width, height].map((size, side) =>
      generate([transforms.shape[0], shape[1], shape[2]], "float32", ([image, row, column]) => {
        const linear = (first: number) => {
          const horizontal = transforms.at([image, first]).mul(column.convert("float32"));
          return horizontal.add(transforms.at([image, first + 1]).mul(row.convert("float32")));
        };
        const projection = linear(6).add(1);
        const position = divideExactly(linear(3 * side).add(transforms.at([image, 3 * side + 2])), projection);
        return projection.equal(0).select(OUTSIDE, fold(position, size, fill_mode));
      }),
    );
    return generate(shape, dtype, ([image, row, column, channel]) => {
      const [y, x] = [rows, columns].map((positions) => positions.broadcastAt([image, row, column]));
      const background = castTo(fill_value.scalar, dtype);
      const read = (top: Scalar, left: Scalar) =>
        top
          .within(height)
          .and(left.within(width))
          .select(images.at([image, top, left, channel]), background);
      const blend = (position: Scalar, valueAt: (pixel: Scalar) => Scalar) => {
        const [before, after] = [position.floor(), position.floor().add(1)];
        const [first, second] = [0, 1].map((step) => valueAt(toPixel(before).add(step)).convert("float32"));
        return first.mul(after.sub(position)).add(second.mul(position.sub(before)));
      };
      if (interpolation === "NEAREST") return read(nearestPixel(y), nearestPixel(x));
      const value = blend(y, (top) => blend(x, (left) => read(top, left)));
      return x.equal(OUTSIDE).select(background, value.convert(background.type));
    });
  },
  // TensorFlow's gradient: the inverse warp, which only approximates the adjoint.
  gradient: (dy, { inputs, attrs }) => ({
    images: () =>
      invoke("ImageProjectiveTransformV3", {
        images: dy,
        transforms: invertTransforms(inputs.transforms),
        output_shape: heightAndWidthOf(inputs.images),
        fill_value: 0,
        ...attrs,
      }),
  }),
  saves: ["transforms"],
});
