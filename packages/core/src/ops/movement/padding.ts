import { accumulatorOf, concatenate, generate, inBounds, type Scalar } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import { ensure, type PartialShape } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { invoke, shapeOf, type Tensor } from "../emit.ts";
import {
  ANY_TYPE,
  INDEX_TYPE_OR_INT32,
  mapDimension,
  scalarValue,
  shapeOfRank,
  withEntryPerDimension,
} from "./arguments.ts";
import { indexVector, unpack } from "./index-tensors.ts";
import { marginCount, marginsOf } from "./margins.ts";
import { box } from "./views.ts";

const PAD_ATTRS = { T: ANY_TYPE, Tpaddings: INDEX_TYPE_OR_INT32 };
const MIRROR_ATTRS = { ...PAD_ATTRS, mode: attr.choice(["REFLECT", "SYMMETRIC"]) };

type Resize = (size: number, before: number, after: number) => number;

function paddedShape(input: TensorInfo, paddings: TensorInfo, resize: Resize): PartialShape {
  const shape = withEntryPerDimension(input, marginCount(paddings, "paddings"), "paddings");
  if (shape === null || paddings.values === undefined) return shapeOfRank(shape?.length);
  return marginsOf(paddings.values).map(([before, after], axis) =>
    mapDimension(shape[axis], (size) => resize(size, before, after)),
  );
}

const widen: Resize = (size, before, after) => size + before + after;

/** The part of a padded tensor that `input` filled. */
function interior(padded: Tensor, input: Tensor, paddings: Tensor): Tensor {
  const known = paddings.knownValues;
  const begin = known ? indexVector(marginsOf(known).map(([before]) => before)) : unpack(paddings, 2, 1)[0];
  return invoke("Slice", { input: padded, begin, size: shapeOf(input, begin.dtype) });
}

export const Pad = defineOp("Pad", {
  inputs: { input: "T", paddings: "Tpaddings" },
  outputs: { output: "T" },
  attrs: PAD_ATTRS,
  constants: ["paddings"],
  shape: ({ input, paddings }) => paddedShape(input, paddings, widen),
  lower({ input, paddings }, _, shape) {
    const starts = marginsOf(paddings).map(([before]) => 0 - before);
    return box(input, starts, shape);
  },
  gradient: (dy, { inputs: { input, paddings } }) => ({ input: () => interior(dy, input, paddings) }),
  saves: ["paddings"],
});

export const PadV2 = defineOp("PadV2", {
  inputs: { input: "T", paddings: "Tpaddings", constant_values: "T" },
  outputs: { output: "T" },
  attrs: PAD_ATTRS,
  constants: ["paddings"],
  shape({ input, paddings, constant_values }) {
    scalarValue(constant_values, "constant_values");
    return paddedShape(input, paddings, widen);
  },
  lower: ({ input, paddings, constant_values }, { T }, shape) =>
    generate(shape, T, (at) => {
      const source = marginsOf(paddings).map(([before], axis) => at[axis].sub(before));
      return inBounds(source, input.shape).select(input.at(source), constant_values.scalar);
    }),
  gradient: (dy, { inputs: { input, paddings } }) => ({ input: () => interior(dy, input, paddings) }),
  saves: ["paddings"],
});

/** How many edge elements the mirror image leaves out. */
function gapOf(mode: string): number {
  return mode === "REFLECT" ? 1 : 0;
}

function checkMirror(size: number, before: number, after: number, mode: string): void {
  const most = size - gapOf(mode);
  ensure(
    Math.max(before, after) <= most,
    () => `paddings holds [${before},${after}], but a dimension of ${size} allows at most ${most} in ${mode} mode`,
  );
}

/** From this length on, a row is copied apart from its margins, which lets it be read in order. */
const LONG_ROW = 64;

export const MirrorPad = defineOp("MirrorPad", {
  inputs: { input: "T", paddings: "Tpaddings" },
  outputs: { output: "T" },
  attrs: MIRROR_ATTRS,
  constants: ["paddings"],
  shape: ({ input, paddings }, { mode }) =>
    paddedShape(input, paddings, (size, before, after) => {
      checkMirror(size, before, after, mode);
      return size + before + after;
    }),
  lower({ input, paddings }, { T, mode }, shape) {
    const gap = gapOf(mode);
    const reflect = (index: Scalar, size: number) => {
      const pastStart = index.max(index.neg().add(gap - 1));
      return pastStart.min(pastStart.neg().add(2 * size - 1 - gap)).clamp(0, size - 1);
    };
    const margins = marginsOf(paddings);
    const reflectAll = (at: readonly Scalar[]) =>
      margins.map(([before, after], axis) =>
        before + after === 0 ? at[axis] : reflect(at[axis].sub(before), input.shape[axis]),
      );
    const [before, after] = margins.at(-1) ?? [0, 0];
    const width = input.shape[input.rank - 1];
    if (before + after === 0 || width < LONG_ROW) return generate(shape, T, (at) => input.at(reflectAll(at)));
    const columns = (count: number, source: (column: Scalar) => Scalar) =>
      generate(shape.with(-1, count), T, (at) => input.at(reflectAll(at).with(-1, source(at[input.rank - 1]))));
    const leading = columns(before, (column) => column.neg().add(before - 1 + gap));
    const trailing = columns(after, (column) => column.neg().add(width - 1 - gap));
    return concatenate([leading, columns(width, (column) => column), trailing], input.rank - 1);
  },
  gradient: (dy, { inputs: { paddings }, attrs: { mode } }) => ({
    input: () => invoke("MirrorPadGrad", { input: dy, paddings, mode }),
  }),
  saves: ["paddings"],
});

export const MirrorPadGrad = defineOp("MirrorPadGrad", {
  inputs: { input: "T", paddings: "Tpaddings" },
  outputs: { output: "T" },
  attrs: MIRROR_ATTRS,
  constants: ["paddings"],
  shape: ({ input, paddings }, { mode }) =>
    paddedShape(input, paddings, (size, before, after) => {
      checkMirror(size - before - after, before, after, mode);
      return size - before - after;
    }),
  lower({ input, paddings }, { T, mode }, shape) {
    const gap = gapOf(mode);
    let folded = input;
    for (const [axis, [before, after]] of marginsOf(paddings).entries()) {
      if (before + after === 0) continue;
      const source = folded;
      const size = shape[axis];
      folded = generate(source.shape.with(axis, size), accumulatorOf(T), (at) => {
        const index = at[axis];
        const read = (position: Scalar, when?: Scalar) => source.at(at.with(axis, position.add(before)), when);
        const leading = read(index.neg().add(gap - 1), index.greaterEqual(gap));
        const trailing = read(index.neg().add(2 * size - 1 - gap), index.less(size - gap));
        return read(index).add(leading).add(trailing);
      });
    }
    return folded.cast(T);
  },
  gradient: (dy, { inputs: { paddings }, attrs: { mode } }) => ({
    input: () => invoke("MirrorPad", { input: dy, paddings, mode }),
  }),
  saves: ["paddings"],
});
