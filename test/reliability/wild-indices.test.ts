// Each op that takes indices gets wrong ones, while its operands lie among guard tensors.
import * as tf from "eagerflow";
import { beforeAll, describe, expect, test } from "vitest";
import { callOf, isOrdinary, mapOperands } from "../conformance/calls.ts";
import { readCases } from "../conformance/cases.ts";
import { devices, useDevice } from "../support/index.ts";

const INDEXING =
  /Gather|Scatter|Slice|Segment|Sparse|Stitch|Inplace|OneHot|InTopK|CropAndResize$|ReverseSequence|Argmax/;
const INDEX_INPUT = /^(indices|.*_indices|segment_ids|begin|end|i|targets|labels|box_ind|seq_lengths|argmax)$/;
/** Just outside; where a byte offset wraps round to a small one; the ends; and those whose low half looks valid. */
const WILD = {
  int32: [-1, -40, 90, 2 ** 30 + 70, 2 ** 31 - 1, -(2 ** 31)],
  int64: [-1n, -40n, 90n, 2n ** 32n + 70n, 2n ** 63n - 1n, -(2n ** 63n)],
};
/** These give a row for each number up to the greatest index, which for this one is gigabytes. */
const isAffordable = (op, index) => !(/^(Sparse)?Segment|Stitch/.test(op) && index === 2 ** 30 + 70);
const MARK = 7654321;
const GUARD_SIZES = [4, 16, 64, 256];

const isIndex = ({ dtype }, name) => dtype in WILD && INDEX_INPUT.test(name);
const calls = new Map();
for (const each of [...readCases().values()].flat()) {
  if (!INDEXING.test(each.op) || !isOrdinary(each)) continue;
  const call = callOf(each);
  const operands = Object.values(mapOperands(call, (operand, name) => ({ ...operand, name }))).flat();
  const index = operands.find((operand) => isIndex(operand, operand.name));
  const isSmallFloat = call.dtype === "float32" && operands.every(({ values }) => values.length < 1000);
  if (index !== undefined && isSmallFloat) calls.set(`${call.op} ${index.dtype}`, { ...call, wild: WILD[index.dtype] });
}

describe.each(devices)("on the %s", (device) => {
  beforeAll(() => useDevice(device));

  /** Computed, so that they are in the device's memory. Every other one is freed, which leaves holes for operands. */
  async function layGuards() {
    const sizes = GUARD_SIZES.flatMap((size) => [size, size, size, size]);
    const all = tf.tidy(() => sizes.map((size) => tf.tensor(new Float32Array(size).fill(-MARK)).to(device).neg()));
    await Promise.all(all.map((guard) => guard.data()));
    tf.dispose(all.filter((_, at) => at % 2 === 1));
    return all.filter((_, at) => at % 2 === 0);
  }

  async function expectContained(run) {
    const guards = await layGuards();
    let results = [];
    try {
      results = [tf.tidy(run)].flat(2);
      for (const result of results) expect(await result.data()).not.toContain(MARK);
    } catch (error) {
      expect(error).toBeInstanceOf(tf.StatusError);
      expect(["INVALID_ARGUMENT", "OUT_OF_RANGE", "RESOURCE_EXHAUSTED"], error.message).toContain(error.code);
    }
    // A guard's own `data` could answer from a copy on the host.
    using joined = tf.concat(guards);
    expect(new Set(await joined.data())).toEqual(new Set([MARK]));
    tf.dispose([guards, results]);
  }

  test.each([...calls])("%s", async (_, call) => {
    for (const index of call.wild.filter((each) => isAffordable(call.op, each))) {
      const build = (operand, name) => {
        const { values, shape, dtype, isData } = operand;
        const tensor = tf.tensor(
          isIndex(operand, name) && WILD[dtype] === call.wild ? values.with(-1, index) : values,
          shape,
          dtype,
        );
        return isData ? tensor.to(device) : tensor;
      };
      await expectContained(() => tf.raw[call.op]({ ...mapOperands(call, build), ...call.attrs }));
    }
  });

  const UPDATES = ["ResourceScatterUpdate", "ResourceScatterAdd", "ResourceScatterMax", "ResourceScatterNdAdd"];
  test.each(UPDATES.flatMap((op) => Object.keys(WILD).map((dtype) => [op, dtype])))("%s %s", async (op, dtype) => {
    for (const index of WILD[dtype]) {
      await expectContained(() => {
        using variable = tf.variable(tf.ones([4, 4]).to(device));
        const isNd = op.includes("Nd");
        const indices = tf.tensor([index], isNd ? [1, 1] : [1], dtype).to(device);
        tf.raw[op]({ [isNd ? "ref" : "resource"]: variable.handle, indices, updates: tf.ones([1, 4]) });
        return variable.add(1);
      });
    }
  });
});
