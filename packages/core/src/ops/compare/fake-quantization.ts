// Rounding to a grid of 2 ** num_bits levels, as quantization-aware training does.
import { generate, type LazyTensor, map, reduce, type Scalar } from "../../ir/index.ts";
import { executeByKeyword } from "../../runtime/index.ts";
import type { TensorInfo } from "../../table/index.ts";
import { ensure, withRank } from "../../tensor/index.ts";
import { attr, defineOp, withGradient } from "../define.ts";
import { add, invoke, mul, onesLike, sub, type Tensor, where } from "../emit.ts";
import { commonShape } from "../pointwise.ts";

const ATTRS = { num_bits: attr.int(8), narrow_range: attr.bool(false) };

interface Levels {
  readonly num_bits: number;
  readonly narrow_range: boolean;
}

function checkRange(min: TensorInfo, max: TensorInfo, { num_bits }: Levels): void {
  ensure(num_bits >= 2 && num_bits <= 16, () => `attr num_bits is ${num_bits}, but must be in [2, 16]`);
  withRank(min.shape, 0, "min");
  withRank(max.shape, 0, "max");
}

/** The range, moved so that zero is one of its levels. A range of [0, 0] means that none has been learnt yet. */
function nudgedRange({ scalar: min }: LazyTensor, { scalar: max }: LazyTensor, { num_bits, narrow_range }: Levels) {
  const [first, last] = [min.like(narrow_range ? 1 : 0), min.like(2 ** num_bits - 1)];
  const step = max.sub(min).div(last.sub(first));
  const zeroLevel = first.sub(min.div(step)).clamp(first, last).add(0.5).floor();
  return {
    low: first.sub(zeroLevel).mul(step),
    high: last.sub(zeroLevel).mul(step),
    step,
    levelsPerUnit: last.sub(first).div(max.sub(min)),
    levelsBelowZero: zeroLevel.sub(first),
    isUnset: min.equal(0).and(max.equal(0)),
  };
}

export const FakeQuantWithMinMaxVars = defineOp("FakeQuantWithMinMaxVars", {
  inputs: { inputs: "float32", min: "float32", max: "float32" },
  outputs: { outputs: "float32" },
  attrs: ATTRS,
  shape({ inputs, min, max }, attrs) {
    checkRange(min, max, attrs);
    return inputs.shape;
  },
  lower: ({ inputs, min, max }, attrs) =>
    map("float32", [inputs], (x) => {
      const { low, high, step, levelsPerUnit, levelsBelowZero, isUnset } = nudgedRange(min, max, attrs);
      const level = x.clamp(low, high).sub(low).mul(levelsPerUnit).sub(levelsBelowZero).add(0.5).floor();
      return isUnset.select(0, level.mul(step));
    }),
  gradient(gradients, { inputs, attrs }): Record<"inputs" | "min" | "max", () => Tensor> {
    let results: Tensor[] | undefined;
    const result = (position: number) => () => {
      results ??= executeByKeyword(DIFFERENTIABLE_GRADIENT, { gradients, ...inputs, ...attrs });
      return results[position];
    };
    return { inputs: result(0), min: result(1), max: result(2) };
  },
  saves: ["inputs", "min", "max"],
});

export const FakeQuantWithMinMaxVarsGradient = defineOp("FakeQuantWithMinMaxVarsGradient", {
  inputs: { gradients: "float32", inputs: "float32", min: "float32", max: "float32" },
  outputs: { backprops_wrt_input: "float32", backprop_wrt_min: "float32", backprop_wrt_max: "float32" },
  attrs: ATTRS,
  shape({ gradients, inputs, min, max }, attrs) {
    checkRange(min, max, attrs);
    return [commonShape({ gradients, inputs }, true), [], []];
  },
  lower({ gradients, inputs, min, max }, attrs) {
    const { low, high, isUnset } = nudgedRange(min, max, attrs);
    const passedWhere = (test: (x: Scalar) => Scalar) => (at: Scalar[]) =>
      test(inputs.at(at)).select(gradients.at(at), 0);
    const totalWhere = (test: (x: Scalar) => Scalar) =>
      generate([], "float32", () => isUnset.select(0, reduce("sum", inputs.shape, passedWhere(test))));
    return [
      generate(
        inputs.shape,
        "float32",
        passedWhere((x) => isUnset.or(x.greaterEqual(low).and(x.lessEqual(high)))),
      ),
      totalWhere((x) => x.less(low)),
      totalWhere((x) => x.greater(high)),
    ];
  },
  gradient: null,
});

const DIFFERENTIABLE_GRADIENT = withGradient(
  FakeQuantWithMinMaxVarsGradient,
  ([inside, below, above], { inputs, attrs }) => ({
    gradients() {
      const isInside = invoke("FakeQuantWithMinMaxVarsGradient", { ...inputs, ...attrs, gradients: onesLike(inside) });
      // The range always holds zero, so the sign tells its two outsides apart.
      const outside = where(invoke("Less", { x: inputs.inputs, y: 0 }), below, above);
      return add(mul(isInside, inside), mul(sub(1, isInside), outside));
    },
  }),
);
