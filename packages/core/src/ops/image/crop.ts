import { fill, generate, type LazyTensor, reduce, type Scalar, scatter } from "../../ir/index.ts";
import type { TensorInfo, ValueCheck } from "../../table/index.ts";
import {
  ensure,
  formatShape,
  mergeDimensions,
  mergeShapes,
  type Shape,
  UNKNOWN,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, shapeOf, type Tensor, zerosLike } from "../emit.ts";
import { refuseGradient } from "../refuse-gradient.ts";
import { divideExactly, nearestPixel, toPixel } from "./coordinates.ts";
import { lerp } from "./resampling.ts";
import { heightAndWidthOf, imagesShape, positiveValues } from "./shapes.ts";

const GRADIENT_TYPES = ["float16", "float32", "float64"] as const;
const PIXEL_TYPE = attr.type(["uint8", "uint16", "int8", "int16", "int32", "int64", ...GRADIENT_TYPES]);
const METHOD = attr.choice(["bilinear", "nearest"], "bilinear");

type Boxes<Item> = Record<"boxes" | "box_ind", Item>;

function boxCount({ boxes, box_ind }: Boxes<TensorInfo>): number {
  if (boxes.shape?.includes(0) && box_ind.shape?.includes(0)) return 0;
  const [count, corners] = withRank(boxes.shape, 2, "boxes");
  ensure(corners === 4 || corners === UNKNOWN, () => `boxes has shape ${formatShape(boxes.shape)}, but must be [?,4]`);
  return mergeDimensions(count, withRank(box_ind.shape, 1, "box_ind")[0], "the lengths of boxes and box_ind");
}

function checkGrads(inputs: Boxes<TensorInfo> & { grads: TensorInfo }, depth: number): number {
  const count = boxCount(inputs);
  mergeShapes(imagesShape(inputs.grads, "grads"), [count, UNKNOWN, UNKNOWN, depth], "grads and the crops");
  return count;
}

function checkBoxes({ boxes, box_ind }: Boxes<LazyTensor>, batch: number): ValueCheck[] {
  return [
    {
      extents: boxes.shape,
      test: (at) => ({ isValid: boxes.at(at).bitcast("int32").and(0x7f800000).notEqual(0x7f800000) }),
      message: "boxes has a value that is not finite",
    },
    {
      extents: box_ind.shape,
      test: (at) => ({ isValid: box_ind.at(at).within(batch), culprit: box_ind.at(at) }),
      message: `box_ind has the value {}, but must be in [0, ${batch})`,
      code: "OUT_OF_RANGE",
    },
  ];
}

/** Where one row or column of a crop falls in the image. */
interface Sample {
  readonly isInside: Scalar;
  /** The pixels on either side, or just the nearest. */
  readonly pixels: readonly Scalar[];
  readonly fraction: Scalar;
}

/** The row and the column that the point `[box, y, x]` of the crops samples. */
function samplerOf(boxes: LazyTensor, image: Shape, crops: Shape, method: string): (at: Scalar[]) => Sample[] {
  const positions = [0, 1].map((side) => {
    const [last, count] = [image[side + 1] - 1, crops[side + 1]];
    const table = generate([crops[0], count], "float32", ([box, step]) => {
      const [start, end] = [boxes.at([box, side]), boxes.at([box, side + 2])];
      if (count === 1) return start.add(end).mul(last / 2);
      const stride = divideExactly(end.sub(start).mul(last), start.like(count - 1));
      return start.mul(last).add(stride.mul(step.convert("float32")));
    });
    return table.stored();
  });
  return (at) =>
    positions.map((table, side) => {
      const position = table.at([at[0], at[side + 1]]);
      const neighbours = [position.floor(), position.ceil()];
      return {
        isInside: position.greaterEqual(0).and(position.lessEqual(image[side + 1] - 1)),
        pixels: method === "nearest" ? [nearestPixel(position)] : neighbours.map(toPixel),
        fraction: position.sub(neighbours[0]),
      };
    });
}

function interpolate({ pixels, fraction }: Sample, read: (pixel: Scalar) => Scalar): Scalar {
  return pixels.map(read).reduce((from, to) => lerp(from, to, fraction));
}

function gradientOfBoxes(grads: Tensor, image: Tensor, { boxes, box_ind }: Boxes<Tensor>, method: string): Tensor {
  if (method === "nearest") return zerosLike(boxes);
  return invoke("CropAndResizeGradBoxes", { grads, image, boxes, box_ind });
}

export const CropAndResize = defineOp("CropAndResize", {
  inputs: { image: "T", boxes: "float32", box_ind: "int32", crop_size: "int32" },
  outputs: { crops: "float32" },
  attrs: { T: PIXEL_TYPE, method: METHOD, extrapolation_value: attr.float(0) },
  constants: ["crop_size"],
  shape: (inputs) => [
    boxCount(inputs),
    ...positiveValues(inputs.crop_size, 2, "crop_size"),
    imagesShape(inputs.image, "image")[3],
  ],
  check: (inputs) => checkBoxes(inputs, inputs.image.shape[0]),
  lower: ({ image, boxes, box_ind }, { method, extrapolation_value }, shape) => {
    const sample = samplerOf(boxes, image.shape, shape, method);
    return generate(shape, "float32", (at) => {
      const [row, column] = sample(at);
      const read = (y: Scalar, x: Scalar) => image.at([box_ind.at([at[0]]), y, x, at[3]]).convert("float32");
      const value = interpolate(row, (y) => interpolate(column, (x) => read(y, x)));
      return row.isInside.and(column.isInside).select(value, extrapolation_value);
    });
  },
  gradient: (grads, { inputs: { image, boxes, box_ind }, attrs: { T, method } }) => ({
    image: () => invoke("CropAndResizeGradImage", { grads, boxes, box_ind, image_size: shapeOf(image), T, method }),
    boxes: () => gradientOfBoxes(grads, image, { boxes, box_ind }, method),
  }),
  saves: ["image", "boxes", "box_ind"],
});

export const CropAndResizeGradImage = defineOp("CropAndResizeGradImage", {
  inputs: { grads: "float32", boxes: "float32", box_ind: "int32", image_size: "int32" },
  outputs: { output: "T" },
  attrs: { T: attr.type(GRADIENT_TYPES), method: METHOD },
  constants: ["image_size"],
  shape: (inputs) => {
    const { shape, values = [UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN] } = inputs.image_size;
    mergeShapes(shape, [4], "image_size and a vector of 4");
    ensure(!inputs.image_size.values?.some((size) => size < 0), () => `image_size is [${values}], which is negative`);
    checkGrads(inputs, values[3]);
    return imagesShape({ ...inputs.image_size, shape: values }, "the image");
  },
  check: (inputs) => checkBoxes(inputs, inputs.image_size[0]),
  lower: ({ grads, boxes, box_ind }, { T, method }, shape) => {
    if (grads.size === 0) return fill(shape, T, 0);
    const sample = samplerOf(boxes, shape, grads.shape, method);
    const taps = method === "nearest" ? 1 : 2;
    const extents = [...grads.shape.slice(0, 3), taps, taps];
    const sums = scatter(fill(shape, "float32", 0), "sum", extents, [shape[3]], (at, [channel]) => {
      const [row, column] = sample(at).map(({ isInside, pixels, fraction }, side) => {
        const isFirst = at[side + 3].equal(0);
        const weight = taps === 1 ? 1 : isFirst.select(fraction.like(1).sub(fraction), fraction);
        return { isInside, weight, pixel: isFirst.select(pixels[0], pixels[taps - 1]) };
      });
      const upstream = grads.at([...at.slice(0, 3), channel]);
      return {
        at: [box_ind.at([at[0]]), row.pixel, column.pixel, channel],
        value: upstream.mul(row.weight).mul(column.weight),
        when: row.isInside.and(column.isInside),
      };
    });
    return sums.cast(T);
  },
  gradient: (image, { inputs: { grads, boxes, box_ind }, attrs: { method } }) => ({
    grads: () => invoke("CropAndResize", { image, boxes, box_ind, crop_size: heightAndWidthOf(grads), method }),
    boxes: () => gradientOfBoxes(grads, image, { boxes, box_ind }, method),
  }),
  saves: ["grads", "boxes", "box_ind"],
});

export const CropAndResizeGradBoxes = defineOp("CropAndResizeGradBoxes", {
  inputs: { grads: "float32", image: "T", boxes: "float32", box_ind: "int32" },
  outputs: { output: "float32" },
  attrs: { T: PIXEL_TYPE, method: attr.choice(["bilinear"], "bilinear") },
  shape: (inputs) => [checkGrads(inputs, imagesShape(inputs.image, "image")[3]), 4],
  check: (inputs) => checkBoxes(inputs, inputs.image.shape[0]),
  lower: ({ grads, image, boxes, box_ind }, { method }, shape) => {
    const sample = samplerOf(boxes, image.shape, grads.shape, method);
    const corners = generate([shape[0], 2, 2], "float32", ([box, corner, side]) =>
      reduce("sum", grads.shape.slice(1), (point) => {
        const [row, column] = sample([box, ...point]);
        const read = (y: Scalar, x: Scalar) => image.at([box_ind.at([box]), y, x, point[2]]).convert("float32");
        const slopes = [
          interpolate(column, (x) => read(row.pixels[1], x).sub(read(row.pixels[0], x))),
          interpolate(row, (y) => read(y, column.pixels[1]).sub(read(y, column.pixels[0]))),
        ];
        const [vertical, horizontal] = slopes.map((slope, axis) => {
          const steps = grads.shape[axis + 1] - 1;
          // How much of a move of the far corner reaches this sample; the rest comes from the near one.
          const share = steps === 0 ? slope.like(0.5) : point[axis].convert("float32").div(steps);
          return slope.mul(image.shape[axis + 1] - 1).mul(corner.equal(0).select(share.like(1).sub(share), share));
        });
        const term = side.equal(0).select(vertical, horizontal);
        return row.isInside.and(column.isInside).select(term.mul(grads.at([box, ...point])), 0);
      }),
    );
    return corners.reshape(shape);
  },
  ...refuseGradient("CropAndResizeGradBoxes"),
});
