import { concatenate, generate } from "../../ir/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import { ensure, mergeShapes, type PartialShape, indices as positions, UNKNOWN } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { elementCountOf, invoke, invokeAll, range, reshapeLike } from "../emit.ts";
import { asRows, lastWriters } from "../indexing/addressing.ts";
import { ANY_TYPE, joinShapes } from "../movement/arguments.ts";
import { gather } from "../movement/index-tensors.ts";
import { takeSlices } from "./host-rows.ts";

/** The shape of the slice of `data` that goes with each element of `labels`. */
function labelledShape({ shape }: TensorInfo, labels: TensorInfo, name: string): PartialShape {
  if (shape === null || labels.shape === null) return null;
  mergeShapes(shape.slice(0, labels.shape.length), labels.shape, `the leading dimensions of data and ${name}`);
  return shape.slice(labels.shape.length);
}

export const DynamicPartition = defineOp("DynamicPartition", {
  inputs: { data: "T", partitions: "int32" },
  outputs: { outputs: "num_partitions*T" },
  attrs: { num_partitions: attr.int(undefined, 1), T: ANY_TYPE },
  shape: ({ data, partitions }, { num_partitions }) =>
    positions(num_partitions).map(() => joinShapes([UNKNOWN], labelledShape(data, partitions, "partitions"))),
  host({ data, partitions }, { num_partitions }) {
    const labels = partitions.data as Int32Array;
    const members = positions(num_partitions).map((): number[] => []);
    const wrong = labels.find((label) => label < 0 || label >= num_partitions);
    ensure(wrong === undefined, () => `partitions holds ${wrong}, but must be in [0, ${num_partitions})`);
    for (let row = 0; row < labels.length; row++) members[labels[row]].push(row);
    const shape = [labels.length, ...data.shape.slice(partitions.shape.length)];
    return members.map((rows) => takeSlices(data, rows, 0, shape));
  },
  gradient: (dy, { inputs: { data, partitions }, attrs: { num_partitions } }) => ({
    data() {
      const rows = reshapeLike(range(0, elementCountOf(partitions)), partitions);
      const indices = invokeAll("DynamicPartition", { data: rows, partitions, num_partitions });
      return reshapeLike(invoke("ParallelDynamicStitch", { indices, data: dy }), data);
    },
  }),
  saves: ["partitions"],
});

function stitchedLength(indices: TensorInfo[]): number {
  let length = 0;
  for (const { values } of indices) {
    if (values === undefined) return UNKNOWN;
    const wrong = values.find((index) => index < 0);
    ensure(wrong === undefined, () => `indices holds ${wrong}, but must not be negative`);
    length = values.reduce((most, index) => Math.max(most, index + 1), length);
  }
  return length;
}

function stitchOp(name: string) {
  return defineOp(name, {
    inputs: { indices: "N*int32", data: "N*T" },
    outputs: { merged: "T" },
    attrs: { N: attr.int(undefined, 1), T: ANY_TYPE },
    sizedBy: ["indices"],
    shape({ indices, data }) {
      const slices = data.map((each, position) => labelledShape(each, indices[position], "indices"));
      const slice = slices.reduce((a, b) => mergeShapes(a, b, "the slices of all data"));
      return joinShapes([stitchedLength(indices)], slice);
    },
    lower({ indices, data }, { T }, shape) {
      const addresses = indices.map((each) => each.reshape([each.size, 1]));
      const writers = lastWriters(concatenate(addresses, 0), [shape[0]]);
      const pieces = data.map((each, position) => asRows(each, indices[position].rank));
      const rows = concatenate(pieces, 0);
      return generate(shape, T, ([row, ...inner]) => rows.at([writers.at([row]), ...inner]));
    },
    gradient: (dy, { inputs }) => ({ data: () => inputs.indices.map((each) => gather(dy, each)) }),
    saves: ["indices"],
  });
}

export const DynamicStitch = stitchOp("DynamicStitch");
export const ParallelDynamicStitch = stitchOp("ParallelDynamicStitch");
