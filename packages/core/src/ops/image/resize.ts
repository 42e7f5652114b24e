import type { LazyTensor } from "../../ir/index.ts";
import { executeOne } from "../../runtime/index.ts";
import type { OpDefinition, TensorInfo } from "../../table/index.ts";
import {
  type DType,
  ensure,
  FLOAT_TYPES,
  mergeDimensions,
  REAL_TYPES,
  type Shape,
  withRank,
} from "../../tensor/index.ts";
import { attr, defineOp, withGradient } from "../define.ts";
import { cast, invoke, type Tensor } from "../emit.ts";
import { refuseGradient } from "../refuse-gradient.ts";
import { area, bicubic, FILTERS, type Filter, filtered } from "./filters.ts";
import { type Grid, resample, resampleDirectly, transposeTaps } from "./resampling.ts";
import { checkAlignment, heightAndWidthOf, positiveValues, resizedShape } from "./shapes.ts";
import { type Alignment, bilinear, type Interpolation, nearest } from "./taps.ts";

const PIXEL_TYPE = attr.type(REAL_TYPES.filter((dtype) => dtype !== "uint32" && dtype !== "uint64"));
const ALIGNMENT = { align_corners: attr.bool(false), half_pixel_centers: attr.bool(false) };

function originalShape(
  { grads, original_image }: Record<"grads" | "original_image", TensorInfo>,
  alignment: Partial<Alignment>,
): Shape {
  checkAlignment(alignment);
  const [batch, , , depth] = withRank(grads.shape, 4, "grads");
  const original = withRank(original_image.shape, 4, "original_image");
  return original
    .with(0, mergeDimensions(batch, original[0], "the batch sizes of grads and original_image"))
    .with(3, mergeDimensions(depth, original[3], "the depths of grads and original_image"));
}

function gridOf(interpolation: Interpolation, source: Shape, target: Shape, alignment: Alignment): Grid {
  return [1, 2].map((axis) => interpolation(source[axis], target[axis], alignment));
}

/** The adjoint of resampling by `grid` an image of shape `source`. */
function resampleBack(grads: LazyTensor, grid: Grid, source: Shape): LazyTensor {
  const transposed = grid.map((taps, position) => transposeTaps(taps, source[position + 1]));
  return resample(grads, transposed);
}

/** The gradient of a gradient op, which is linear: the forward op again, with the same attrs and constants. */
function resizeAgain(op: string) {
  return (images: Tensor, { inputs, attrs }: { inputs: Readonly<Record<string, Tensor>>; attrs: object }) => ({
    grads: () => {
      const { scale, translation } = inputs;
      return invoke(op, {
        ...attrs,
        ...(scale && { scale, translation }),
        images,
        size: heightAndWidthOf(inputs.grads),
      });
    },
  });
}

function defineResize(name: string, interpolation: Interpolation, apply: typeof resample, adjoint: OpDefinition) {
  return defineOp(name, {
    inputs: { images: "T", size: "int32" },
    outputs: { resized_images: "float32" },
    attrs: { T: PIXEL_TYPE, ...ALIGNMENT },
    constants: ["size"],
    shape: resizedShape,
    lower: ({ images }, attrs, shape) =>
      apply(images.cast("float32"), gridOf(interpolation, images.shape, shape, attrs)),
    gradient: (grads, { inputs: { images }, attrs: { T, ...alignment } }) => ({
      images: () => {
        const original = adjoint.attrs.T.allowed?.includes(T) ? images : cast(images, "float32");
        return cast(executeOne(adjoint, [grads, original], alignment), T);
      },
    }),
    saves: ["images"],
  });
}

function defineResizeGradient(name: string, interpolation: Interpolation, dtypes: readonly DType[]) {
  return defineOp(`${name}Grad`, {
    inputs: { grads: "float32", original_image: "T" },
    outputs: { output: "T" },
    attrs: { T: attr.type(dtypes), ...ALIGNMENT },
    shape: originalShape,
    lower: ({ grads }, attrs, shape) =>
      resampleBack(grads, gridOf(interpolation, shape, grads.shape, attrs), shape).cast(attrs.T),
    gradient: interpolation === bilinear ? null : resizeAgain(name),
    saves: [],
  });
}

export const ResizeBicubicGrad = defineResizeGradient("ResizeBicubic", bicubic, ["float32", "float64"]);
export const ResizeBicubic = defineResize("ResizeBicubic", bicubic, resample, ResizeBicubicGrad);

export const ResizeBilinearGrad = defineResizeGradient("ResizeBilinear", bilinear, FLOAT_TYPES);
export const ResizeBilinear = defineResize(
  "ResizeBilinear",
  bilinear,
  resampleDirectly,
  withGradient(ResizeBilinearGrad, resizeAgain("ResizeBilinear")),
);

export const ResizeNearestNeighbor = defineOp("ResizeNearestNeighbor", {
  inputs: { images: "T", size: "int32" },
  outputs: { resized_images: "T" },
  attrs: { T: PIXEL_TYPE, ...ALIGNMENT },
  constants: ["size"],
  shape: resizedShape,
  lower: ({ images }, attrs, shape) => resampleDirectly(images, gridOf(nearest, images.shape, shape, attrs)),
  gradient: (grads, { inputs, attrs }) => ({
    images: () => invoke("ResizeNearestNeighborGrad", { grads, size: heightAndWidthOf(inputs.images), ...attrs }),
  }),
  saves: [],
});

export const ResizeNearestNeighborGrad = defineOp("ResizeNearestNeighborGrad", {
  inputs: { grads: "T", size: "int32" },
  outputs: { output: "T" },
  attrs: { T: attr.type([...FLOAT_TYPES, "uint8", "int8", "int32"]), ...ALIGNMENT },
  constants: ["size"],
  shape: ({ grads, size }, attrs) => {
    checkAlignment(attrs);
    const [batch, , , depth] = withRank(grads.shape, 4, "grads");
    return [batch, ...positiveValues(size, 2, "size"), depth];
  },
  lower: ({ grads }, attrs, shape) =>
    resampleBack(grads, gridOf(nearest, shape, grads.shape, attrs), shape).cast(attrs.T),
  gradient: resizeAgain("ResizeNearestNeighbor"),
  saves: [],
});

export const ResizeArea = defineOp("ResizeArea", {
  inputs: { images: "T", size: "int32" },
  outputs: { resized_images: "float32" },
  attrs: { T: PIXEL_TYPE, align_corners: attr.bool(false) },
  constants: ["size"],
  shape: resizedShape,
  lower: ({ images }, attrs, shape) => resample(images.cast("float32"), gridOf(area, images.shape, shape, attrs)),
  ...refuseGradient("ResizeArea"),
});

const FILTERING = { kernel_type: attr.string("lanczos3"), antialias: attr.bool(true) };
type Placement<Item> = Record<"scale" | "translation", Item>;

function filterNamed(name: string): Filter {
  const filter = FILTERS.get(name.toLowerCase());
  ensure(filter, () => `attr kernel_type is "${name}", but must be one of ${[...FILTERS.keys()].join(", ")}`);
  return filter;
}

function checkFiltering({ scale, translation }: Placement<TensorInfo>, kernelType: string): void {
  filterNamed(kernelType);
  positiveValues(scale, 2, "scale");
  mergeDimensions(withRank(translation.shape, 1, "translation")[0], 2, "the lengths of translation and scale");
}

function filteredGrid(
  { scale, translation }: Placement<readonly number[]>,
  { kernel_type, antialias }: { kernel_type: string; antialias: boolean },
  source: Shape,
  target: Shape,
): Grid {
  return [0, 1].map((position) => {
    const placement = { scale: scale[position], translation: translation[position], antialias };
    return filtered(source[position + 1], target[position + 1], filterNamed(kernel_type), placement);
  });
}

export const ScaleAndTranslate = defineOp("ScaleAndTranslate", {
  inputs: { images: "T", size: "int32", scale: "float32", translation: "float32" },
  outputs: { resized_images: "float32" },
  attrs: { T: PIXEL_TYPE, ...FILTERING },
  // The scale sets how wide the filter is.
  constants: ["size", "scale", "translation"],
  shape: (inputs, { kernel_type }) => {
    checkFiltering(inputs, kernel_type);
    return resizedShape(inputs, {});
  },
  lower: (inputs, attrs, shape) =>
    resample(inputs.images.cast("float32"), filteredGrid(inputs, attrs, inputs.images.shape, shape)),
  gradient: (grads, { inputs: { images, scale, translation }, attrs: { T, ...filtering } }) => ({
    images: () => {
      const original_image = cast(images, "float32");
      return cast(invoke("ScaleAndTranslateGrad", { grads, original_image, scale, translation, ...filtering }), T);
    },
  }),
  saves: ["images", "scale", "translation"],
});

export const ScaleAndTranslateGrad = defineOp("ScaleAndTranslateGrad", {
  inputs: { grads: "T", original_image: "T", scale: "float32", translation: "float32" },
  outputs: { output: "T" },
  attrs: { T: attr.type(["float32"]), ...FILTERING },
  constants: ["scale", "translation"],
  shape: (inputs, { kernel_type }) => {
    checkFiltering(inputs, kernel_type);
    return originalShape(inputs, {});
  },
  lower: (inputs, attrs, shape) =>
    resampleBack(inputs.grads, filteredGrid(inputs, attrs, shape, inputs.grads.shape), shape),
  gradient: resizeAgain("ScaleAndTranslate"),
  saves: ["scale", "translation"],
});
