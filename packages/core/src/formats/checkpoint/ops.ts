// The checkpoint ops. Only this file and `chunk.ts` are part of the main entry.

import { attr, defineOp } from "../../ops/define.ts";
import { accessFiles, SANDBOXED, urisOf } from "../../ops/files/access.ts";
import { currentDevice } from "../../runtime/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import { ensure, hostTensor, mergeShapes, partialSizeOf, withRank } from "../../tensor/index.ts";
import { withCheckpoints } from "./chunk.ts";

const NAMED_TENSORS = { prefix: "string", tensor_names: "string", shape_and_slices: "string" } as const;

function checkNames(inputs: Readonly<Record<keyof typeof NAMED_TENSORS, TensorInfo>>, count: number): void {
  ensure(Math.abs(partialSizeOf(inputs.prefix.shape)) === 1, () => "prefix must have one element");
  for (const name of ["tensor_names", "shape_and_slices"] as const) {
    mergeShapes(inputs[name].shape, [count], `${name} and the list of tensors`);
  }
}

export const SaveV2 = defineOp("SaveV2", {
  inputs: { ...NAMED_TENSORS, tensors: "...dtypes" },
  outputs: {},
  attrs: { dtypes: attr.types(undefined, 1), ...SANDBOXED },
  isStateful: true,
  shape(inputs, { dtypes }) {
    checkNames(inputs, dtypes.length);
    return [];
  },
  run: ({ prefix, tensor_names, shape_and_slices, tensors }, { _sandbox }) =>
    accessFiles("SaveV2", _sandbox, [prefix, tensor_names, shape_and_slices, ...tensors], [], async (sandbox, inputs) =>
      withCheckpoints(({ runSave }) => runSave(sandbox, inputs)),
    ),
  gradient: null,
});

export const RestoreV2 = defineOp("RestoreV2", {
  inputs: NAMED_TENSORS,
  outputs: { tensors: "...dtypes" },
  attrs: { dtypes: attr.types(undefined, 1), ...SANDBOXED },
  isStateful: true,
  shape(inputs, { dtypes }) {
    checkNames(inputs, dtypes.length);
    return dtypes.map(() => null);
  },
  run({ prefix, tensor_names, shape_and_slices }, { dtypes, _sandbox }) {
    const device = currentDevice();
    return accessFiles(
      "RestoreV2",
      _sandbox,
      [prefix, tensor_names, shape_and_slices],
      dtypes,
      async (sandbox, inputs) => withCheckpoints(({ runRestore }) => runRestore(sandbox, inputs, dtypes, device)),
    );
  },
  gradient: null,
});

export const MergeV2Checkpoints = defineOp("MergeV2Checkpoints", {
  inputs: { checkpoint_prefixes: "string", destination_prefix: "string" },
  outputs: {},
  attrs: { delete_old_dirs: attr.bool(true), allow_missing_files: attr.bool(false), ...SANDBOXED },
  isStateful: true,
  shape({ checkpoint_prefixes, destination_prefix }) {
    withRank(checkpoint_prefixes.shape, 1, "checkpoint_prefixes");
    withRank(destination_prefix.shape, 0, "destination_prefix");
    return [];
  },
  run({ checkpoint_prefixes, destination_prefix }, { delete_old_dirs, allow_missing_files, _sandbox }) {
    const options = { deletesDirectories: delete_old_dirs, allowsMissing: allow_missing_files };
    return accessFiles(
      "MergeV2Checkpoints",
      _sandbox,
      [checkpoint_prefixes, destination_prefix],
      [],
      async (sandbox, inputs) => {
        const [sources, [prefix]] = await Promise.all(inputs.map(urisOf));
        await withCheckpoints(({ mergeCheckpoints }) => mergeCheckpoints(sources, prefix, options, sandbox));
        return [];
      },
    );
  },
  gradient: null,
});

export const ShardedFilename = defineOp("ShardedFilename", {
  inputs: { basename: "string", shard: "int32", num_shards: "int32" },
  outputs: { filename: "string" },
  shape(inputs) {
    for (const [name, { shape }] of Object.entries(inputs)) withRank(shape, 0, name);
    return [];
  },
  host({ basename, shard, num_shards }) {
    // C's `%05d`, whose width counts the sign.
    const [number, count] = [shard, num_shards].map(({ data: [value] }) =>
      String(value).replace(/\d+/, (digits, signLength) => digits.padStart(5 - signLength, "0")),
    );
    return hostTensor("string", [], [`${basename.data[0]}-${number}-of-${count}`]);
  },
  gradient: null,
});
