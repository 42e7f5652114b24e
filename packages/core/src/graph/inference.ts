// Shape inference: the table's shape functions, plus what can be known of small integer values and of handles.
import { type KnownValues, SMALL_INTEGER_SIZE, signatureOf, type TensorType, tensorType } from "../runtime/index.ts";
import {
  type DType,
  decodeNumbers,
  encodeElements,
  type HostTensor,
  INDEX_TYPES,
  isOpaque,
  mergeShapes,
  type PartialShape,
  partialSizeOf,
  UNKNOWN,
} from "../tensor/index.ts";
import type { GraphNode, Output } from "./graph.ts";

type Values = readonly number[] | undefined;

const orNaN = (size: number) => (size === UNKNOWN ? Number.NaN : size);

const orUnknown = (size: number) => (size >= 0 ? size : UNKNOWN);

function valuesOrUnknown({ partialValues, type }: Output): Values {
  const isSmall = type.size !== UNKNOWN && type.size <= SMALL_INTEGER_SIZE && (type.shape?.length ?? 2) <= 1;
  return partialValues ?? (isSmall ? new Array<number>(type.size).fill(Number.NaN) : undefined);
}

function joined(parts: readonly Output[]): Values {
  const lists = parts.map(valuesOrUnknown);
  return lists.includes(undefined) ? undefined : (lists.flat() as number[]);
}

function sliced({ inputs, prototype: { attrs } }: GraphNode): Values {
  const [values, begin, end, strides] = inputs.map(({ partialValues }) => partialValues);
  if (!values || begin?.length !== 1 || end?.length !== 1 || strides?.[0] !== 1) return undefined;
  if (attrs.ellipsis_mask || attrs.new_axis_mask || Number.isNaN(begin[0] + end[0])) return undefined;
  if (attrs.shrink_axis_mask) return [values.at(begin[0]) as number];
  return values.slice(attrs.begin_mask ? 0 : begin[0], attrs.end_mask ? undefined : end[0]);
}

function combined(combine: (a: number, b: number) => number): (node: GraphNode) => Values {
  return ({ inputs: [{ partialValues: a }, { partialValues: b }] }) =>
    a && b && a.length === b.length ? a.map((value, position) => combine(value, b[position])) : undefined;
}

const passed = ({ inputs }: GraphNode) => inputs[0].partialValues;

/** The ops that shapes are usually computed with. Their results have a rank of at most 1. */
const VALUE_RULES: Readonly<Record<string, (node: GraphNode) => Values>> = {
  Shape: ({ inputs }) => inputs[0].type.shape?.map(orNaN),
  Rank: ({ inputs }) => [inputs[0].type.shape?.length ?? Number.NaN],
  Size: ({ inputs }) => [orNaN(partialSizeOf(inputs[0].type.shape))],
  Identity: passed,
  Reshape: passed,
  ExpandDims: passed,
  Squeeze: passed,
  Cast: passed,
  Pack: ({ inputs }) => joined(inputs),
  ConcatV2: ({ inputs }) => joined(inputs.slice(0, -1)),
  StridedSlice: sliced,
  AddV2: combined((a, b) => a + b),
  Sub: combined((a, b) => a - b),
  Mul: combined((a, b) => a * b),
};

/** Ops whose output has the shape that one input spells out, and that input's position. */
const SHAPE_INPUTS: Readonly<Record<string, number>> = {
  Reshape: 1,
  BroadcastTo: 1,
  Fill: 0,
  RandomUniform: 0,
  RandomStandardNormal: 0,
  StridedSliceGrad: 0,
  Conv2DBackpropInput: 0,
  Conv2DBackpropFilter: 1,
};

function knownValuesOf({ node, partialValues, dtype }: Output): KnownValues[number] {
  if (node.op === "Const") {
    const value = node.attrs.value as HostTensor;
    return { values: Array.from(decodeNumbers(value)), data: value.data };
  }
  if (partialValues === undefined || partialValues.some(Number.isNaN)) return undefined;
  return { values: partialValues, data: encodeElements(dtype, partialValues) };
}

/** What a lowered op sees of a variable whose handle has no `contents`. */
function unknownContents({ prototype: { attrs } }: GraphNode): TensorType {
  return tensorType((attrs.dtype ?? attrs.T) as DType, null);
}

/** Carries the type of a list's elements, which its `element_shape` inputs may spell out in part. */
function inferList({ op, inputs, outputs, definition, prototype: { attrs } }: GraphNode): void {
  const given = inputs[definition.inputs.findIndex(({ name }) => name === "element_shape")];
  const stated = given?.type.shape?.length === 1 ? valuesOrUnknown(given) : undefined;
  const held = definition.inputs[0].dtype === "variant" ? inputs[0].contents : undefined;
  const dtype = (attrs.element_dtype as DType | undefined) ?? held?.dtype;
  if (dtype === undefined) return;
  const shape = mergeShapes(
    held?.shape ?? null,
    stated?.map(orUnknown) ?? null,
    "the list's elements and element_shape",
  );
  if (definition.outputs[0].dtype === "variant") outputs[0].contents = tensorType(dtype, shape);
  const read = outputs[outputs.length - 1];
  if (/GetItem|PopBack/.test(op)) read.type = tensorType(dtype, shape);
  if (/Stack|Gather/.test(op)) read.type = tensorType(dtype, shape && [read.type.shape?.[0] ?? UNKNOWN, ...shape]);
}

/** Sets what is known of the outputs of `node` from what is known of its inputs. Throws if the op refuses them. */
export function inferShapes(node: GraphNode): void {
  const { prototype, inputs, op } = node;
  const { entry } = prototype.definition;
  const seesValue = (input: Output) => input.dtype === "resource" && entry.lower !== undefined;
  const types = inputs.map((input) => (seesValue(input) ? { type: input.contents ?? unknownContents(node) } : input));
  const values = inputs.map((input, position) =>
    prototype.roles[position] === "data" ? undefined : knownValuesOf(input),
  );
  const { outputTypes } = signatureOf(prototype, types, values);
  for (const output of node.outputs) output.type = outputTypes[output.index];
  if (node.outputs.length === 0) return;

  const output = node.output();
  const refine = (shape: PartialShape) => {
    output.type = tensorType(output.dtype, mergeShapes(output.type.shape, shape, "the inferred and stated shapes"));
  };
  const spelled = inputs[SHAPE_INPUTS[op]]?.partialValues;
  if (spelled !== undefined && spelled.length === output.type.shape?.length) {
    refine(spelled.map(orUnknown));
  }
  if (op === "ReadVariableOp") refine(inputs[0].contents?.shape ?? null);
  if (op === "VarHandleOp")
    output.contents = tensorType(prototype.attrs.dtype as DType, prototype.attrs.shape as PartialShape);
  // A list keeps its type of elements, and a resource its variable, all through a loop.
  for (const each of entry.isAlias || entry.invariants ? node.outputs : [])
    if (isOpaque(each.dtype)) each.contents = inputs[each.index].contents;
  if (op.includes("TensorList")) inferList(node);

  const { dtype, shape, size } = output.type;
  if (!INDEX_TYPES.includes(dtype) || (shape?.length ?? 2) > 1 || size > SMALL_INTEGER_SIZE) return;
  const found = op === "Const" ? knownValuesOf(output)?.values : VALUE_RULES[op]?.(node);
  // Past this, arithmetic on numbers would no longer be the dtype's.
  if (found?.every((value) => !(Math.abs(value) >= 2 ** 31))) output.partialValues = found;
}
