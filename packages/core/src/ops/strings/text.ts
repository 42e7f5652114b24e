// Changing, measuring, cutting and joining strings.
import {
  broadcastShapes,
  byteStringToText,
  decodeNumbers,
  ensure,
  hostTensor,
  INDEX_TYPES,
  indices,
  mergeShapes,
  type Shape,
  StatusError,
  sizeOf,
  stridesOf,
  textToByteString,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { mapStrings, PER_STRING, quoted, stringsOf, strip } from "./elements.ts";

const UNIT = attr.choice(["BYTE", "UTF8_CHAR"], "BYTE");

/** Where each character starts: at any byte that does not continue one. */
function characterStarts(text: string): number[] {
  const starts: number[] = [];
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) & 0xc0) !== 0x80) starts.push(at);
  return starts;
}

/** The offsets of the points of `extents`, in order, where a step along each dimension moves by its stride. */
function offsetsOf(extents: Shape, strides: readonly number[]): number[] {
  return extents.reduce(
    (offsets, extent, axis) =>
      offsets.flatMap((offset) => indices(extent).map((step) => offset + step * strides[axis])),
    [0],
  );
}

/** For each element of `shape`, the position of the one that is broadcast to it from `source`. */
function broadcastOffsets(source: Shape, shape: Shape): number[] {
  const padded = shape.map((_, axis) => source[axis - shape.length + source.length] ?? 1);
  const strides = stridesOf(padded).map((stride, axis) => (padded[axis] === 1 ? 0 : stride));
  return offsetsOf(shape, strides);
}

function defineCase(name: string, convert: (text: string) => string) {
  return defineOp(name, {
    ...PER_STRING,
    outputs: { output: "string" },
    attrs: { encoding: attr.choice(["", "utf-8"], "") },
    host: ({ input }, { encoding }) =>
      mapStrings(input, "string", (text) =>
        encoding ? textToByteString(convert(byteStringToText(text))) : text.replace(/[ -~]+/g, convert),
      ),
  });
}

export const StringLower = defineCase("StringLower", (text) => text.toLowerCase());
export const StringUpper = defineCase("StringUpper", (text) => text.toUpperCase());

export const StringStrip = defineOp("StringStrip", {
  ...PER_STRING,
  outputs: { output: "string" },
  host: ({ input }) => mapStrings(input, "string", strip),
});

export const StringLength = defineOp("StringLength", {
  ...PER_STRING,
  outputs: { output: "int32" },
  attrs: { unit: UNIT },
  host: ({ input }, { unit }) =>
    mapStrings(input, "int32", (text) => (unit === "BYTE" ? text : characterStarts(text)).length),
});

function substring(text: string, position: number, length: number, isBytes: boolean): string {
  const starts = isBytes ? undefined : characterStarts(text);
  const size = (starts ?? text).length;
  ensure(
    Math.abs(position) <= size,
    () => `pos is ${position}, but must be in [${-size}, ${size}] for ${quoted(text)}`,
  );
  const start = position < 0 ? position + size : position;
  if (starts === undefined) return text.slice(start, length < 0 ? size : start + length);
  return text.slice(starts[start] ?? text.length, starts[start + Math.max(length, 0)]);
}

export const Substr = defineOp("Substr", {
  inputs: { input: "string", pos: "T", len: "T" },
  outputs: { output: "string" },
  attrs: { T: attr.type(INDEX_TYPES), unit: UNIT },
  shape: ({ input, pos, len }) =>
    broadcastShapes(input.shape, mergeShapes(pos.shape, len.shape, "pos and len"), "input and pos"),
  host: ({ input, pos, len }, { unit }) => {
    const shape = broadcastShapes(input.shape, pos.shape);
    const [positions, lengths] = [pos, len].map(decodeNumbers);
    const bounds = broadcastOffsets(pos.shape, shape);
    const parts = broadcastOffsets(input.shape, shape).map((offset, at) =>
      substring(stringsOf(input)[offset], positions[bounds[at]], lengths[bounds[at]], unit === "BYTE"),
    );
    return hostTensor("string", shape, parts);
  },
  gradient: null,
});

export const StringJoin = defineOp("StringJoin", {
  inputs: { inputs: "N*string" },
  outputs: { output: "string" },
  attrs: { N: attr.int(undefined, 0), separator: attr.string("") },
  shape: ({ inputs }) => {
    const shapes = inputs.map(({ shape }) => shape).filter((shape) => shape?.length !== 0);
    return shapes.length === 0 ? [] : shapes.reduce((a, b) => mergeShapes(a, b, "the inputs that are not scalars"));
  },
  host: ({ inputs }, attrs) => {
    const shape = inputs.find((input) => input.shape.length > 0)?.shape ?? [];
    const separator = textToByteString(attrs.separator);
    const join = (at: number) => inputs.map(({ data }) => data[at % data.length]).join(separator);
    return hostTensor("string", shape, indices(sizeOf(shape)).map(join));
  },
  gradient: null,
});

function joinedAxes(given: ArrayLike<number>, rank: number): number[] {
  const axes = Array.from(given, (axis) => (axis < 0 ? axis + rank : axis));
  const complaint = `reduction_indices is [${Array.from(given)}], but must be`;
  if (axes.some((axis) => axis < 0 || axis >= rank)) {
    throw new StatusError("OUT_OF_RANGE", `${complaint} in [${-rank}, ${rank})`);
  }
  ensure(new Set(axes).size === axes.length, () => `${complaint} free of repeats`);
  return axes;
}

function joinedShape(shape: Shape, axes: readonly number[], keepsDimensions: boolean): Shape {
  if (keepsDimensions) return shape.map((size, axis) => (axes.includes(axis) ? 1 : size));
  return shape.filter((_, axis) => !axes.includes(axis));
}

export const ReduceJoin = defineOp("ReduceJoin", {
  inputs: { inputs: "string", reduction_indices: "int32" },
  outputs: { output: "string" },
  attrs: { keep_dims: attr.bool(false), separator: attr.string("") },
  sizedBy: ["reduction_indices"],
  shape: ({ inputs: { shape }, reduction_indices: { values } }, { keep_dims }) =>
    shape && values ? joinedShape(shape, joinedAxes(values, shape.length), keep_dims) : null,
  host: ({ inputs, reduction_indices }, attrs) => {
    const { shape, data } = inputs;
    const axes = joinedAxes(decodeNumbers(reduction_indices), shape.length);
    const strides = stridesOf(shape);
    // The axis that is named first is joined first.
    const pick = (values: Shape) => axes.map((axis) => values[axis]).reverse();
    const steps = offsetsOf(pick(shape), pick(strides));
    const separator = textToByteString(attrs.separator);
    const join = (start: number) => steps.map((step) => data[start + step]).join(separator);
    const joined = offsetsOf(joinedShape(shape, axes, true), strides).map(join);
    return hostTensor("string", joinedShape(shape, axes, attrs.keep_dims), joined);
  },
  gradient: null,
});
