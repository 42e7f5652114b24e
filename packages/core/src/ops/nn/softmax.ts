// Softmax, and the losses and the metric that are computed from a row of scores.
import {
  accumulatorOf,
  exp,
  generate,
  isFiniteNumber,
  type LazyTensor,
  log,
  map,
  type Scalar,
} from "../../ir/index.ts";
import {
  broadcastShapes,
  ensure,
  FLOAT_TYPES,
  formatShape,
  INDEX_TYPES,
  indices,
  mergeDimensions,
  type PartialShape,
  type Shape,
  withRank,
  withRankAtLeast,
} from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { add, broadcastTo, invoke, mul, neg, reshape, shapeOf, sub, sum, type Tensor, unbroadcast } from "../emit.ts";
import { indexCheck } from "../indexing/addressing.ts";
import { reduceAxes } from "../reduce/along-axes.ts";

/** The softmax of each row and its logarithm, in the accumulator's dtype. */
function normalizeRows(logits: LazyTensor): { probabilities: LazyTensor; logarithms: LazyTensor } {
  const [wide, last] = [accumulatorOf(logits.dtype), [logits.rank - 1]];
  // Subtracting the row's maximum keeps exp from overflowing.
  const shifted = map(wide, [logits, reduceAxes("max", logits, last, true)], (x, maximum) => x.sub(maximum));
  const weights = map(wide, [shifted], exp);
  const total = reduceAxes("sum", weights, last, true);
  const reciprocal = map(wide, [total], (value) => value.like(1).div(value));
  return {
    probabilities: map(wide, [weights, reciprocal], (weight, scale) => weight.mul(scale)),
    logarithms: map(wide, [shifted, map(wide, [total], log)], (x, logTotal) => x.sub(logTotal)),
  };
}

function softmaxGradient(dy: Tensor, softmax: Tensor): Tensor {
  return mul(sub(dy, sum(mul(dy, softmax), -1, true)), softmax);
}

export const Softmax = defineOp("Softmax", {
  inputs: { logits: "T" },
  outputs: { softmax: "T" },
  attrs: { T: attr.type(FLOAT_TYPES) },
  shape: ({ logits }) => withRankAtLeast(logits.shape, 1, "logits"),
  lower: ({ logits }, { T }) => normalizeRows(logits).probabilities.cast(T),
  gradient: (dy, { output }) => ({ logits: () => softmaxGradient(dy, output) }),
  saves: ["softmax"],
});

export const LogSoftmax = defineOp("LogSoftmax", {
  inputs: { logits: "T" },
  outputs: { logsoftmax: "T" },
  attrs: { T: attr.type(FLOAT_TYPES) },
  shape: ({ logits }) => withRankAtLeast(logits.shape, 1, "logits"),
  lower: ({ logits }, { T }) => normalizeRows(logits).logarithms.cast(T),
  gradient: (dy, { output }) => ({ logits: () => sub(dy, mul(sum(dy, -1, true), invoke("Exp", { x: output }))) }),
  saves: ["logsoftmax"],
});

const asColumn = (vector: Tensor): Tensor => reshape(vector, [-1, 1]);

interface LossContext {
  readonly inputs: { readonly features: Tensor };
  readonly output: Tensor[];
  readonly isConnected: readonly boolean[];
}

function broadcastLogits({ inputs, output }: LossContext): Tensor {
  return broadcastTo(inputs.features, shapeOf(output[1]));
}

/** A cross-entropy's second output is its own derivative, so only a higher order sends a gradient to it. */
function featuresGradient([dLoss, dBackprop]: Tensor[], context: LossContext): Tensor {
  const fromLoss = mul(asColumn(dLoss), context.output[1]);
  if (!context.isConnected[1]) return fromLoss;
  return add(fromLoss, softmaxGradient(dBackprop, invoke("Softmax", { logits: broadcastLogits(context) })));
}

/** As in TensorFlow, the second output sends nothing to the labels. */
function labelsGradient([dLoss]: Tensor[], context: LossContext): Tensor {
  return neg(mul(asColumn(dLoss), invoke("LogSoftmax", { logits: broadcastLogits(context) })));
}

export const SoftmaxCrossEntropyWithLogits = defineOp("SoftmaxCrossEntropyWithLogits", {
  inputs: { features: "T", labels: "T" },
  outputs: { loss: "T", backprop: "T" },
  attrs: { T: attr.type(FLOAT_TYPES) },
  shape: ({ features, labels }) => {
    const broadcast = broadcastShapes(features.shape, labels.shape, "features and labels");
    const shape = withRank(broadcast, 2, "the broadcast of features and labels");
    return [[shape[0]], shape];
  },
  lower: ({ features, labels }, { T }, [, shape]) => {
    const { probabilities, logarithms } = normalizeRows(features.broadcastTo(shape));
    const terms = map(logarithms.dtype, [labels, logarithms], (label, logarithm) => label.mul(logarithm.neg()));
    const backprop = map(T, [probabilities, labels], (probability, label) => probability.sub(label));
    return [reduceAxes("sum", terms, [1]).cast(T), backprop];
  },
  gradient: (upstream, context) => {
    const { features, labels } = context.inputs;
    return {
      features: () => unbroadcast(featuresGradient(upstream, context), features),
      labels: () => unbroadcast(labelsGradient(upstream, context), labels),
    };
  },
  saves: ["features", "backprop"],
});

/** The shape of a matrix of scores that has one class index for each row. */
function scoresShape(scores: PartialShape, classes: PartialShape, scoresName: string, classesName: string): Shape {
  const [rows, columns] = withRank(scores, 2, scoresName);
  const [count] = withRank(classes, 1, classesName);
  return [mergeDimensions(rows, count, `the batch sizes of ${scoresName} and ${classesName}`), columns];
}

export const SparseSoftmaxCrossEntropyWithLogits = defineOp("SparseSoftmaxCrossEntropyWithLogits", {
  inputs: { features: "T", labels: "Tlabels" },
  outputs: { loss: "T", backprop: "T" },
  attrs: { T: attr.type(FLOAT_TYPES), Tlabels: attr.type(INDEX_TYPES, "int64") },
  shape: ({ features, labels }) => {
    const shape = scoresShape(features.shape, labels.shape, "features", "labels");
    ensure(shape[1] !== 0, () => `features has shape ${formatShape(shape)}, but must have at least one class`);
    return [[shape[0]], shape];
  },
  check: ({ features, labels }) => indexCheck(labels, features.shape[1], "labels"),
  lower: ({ features, labels }, { T }, [, shape]) => {
    const { probabilities, logarithms } = normalizeRows(features);
    // A masked sum, unlike a gather, stays inside the row's kernel.
    const isLabel = ([row, column]: Scalar[]) => labels.at([row]).toIndex().equal(column);
    const terms = generate(shape, logarithms.dtype, (at) => isLabel(at).select(logarithms.at(at).neg(), 0));
    const backprop = generate(shape, T, (at) => isLabel(at).select(probabilities.at(at).sub(1), probabilities.at(at)));
    return [reduceAxes("sum", terms, [1]).cast(T), backprop];
  },
  gradient: (upstream, context) => ({ features: () => featuresGradient(upstream, context) }),
  saves: ["features", "backprop"],
});

export const L2Loss = defineOp("L2Loss", {
  inputs: { t: "T" },
  outputs: { output: "T" },
  attrs: { T: attr.type(FLOAT_TYPES) },
  shape: () => [],
  lower: ({ t }, { T }) => {
    const squares = map(accumulatorOf(T), [t], (x) => x.mul(x));
    return map(T, [reduceAxes("sum", squares, indices(t.rank))], (total) => total.mul(0.5));
  },
  gradient: (dy, { inputs: { t } }) => ({ t: () => mul(t, dy) }),
  saves: ["t"],
});

/** Ties count in the target's favour. A row with a value that is not finite, or with no such target, gives false. */
function isInTopK(predictions: LazyTensor, targets: LazyTensor, k: Scalar): LazyTensor {
  const exact = predictions.stored();
  const ahead = generate(exact.shape, "int32", ([row, column]) =>
    exact.at([row, column]).greater(exact.at([row, targets.at([row])])),
  );
  const finite = map("bool", [exact], isFiniteNumber);
  return map(
    "bool",
    [reduceAxes("sum", ahead, [1]), reduceAxes("min", finite, [1]), targets],
    (count, isSound, target) => count.less(k).and(isSound).and(target.toIndex().within(exact.shape[1])),
  );
}

export const InTopKV2 = defineOp("InTopKV2", {
  inputs: { predictions: "float32", targets: "T", k: "T" },
  outputs: { precision: "bool" },
  attrs: { T: attr.type(INDEX_TYPES, "int32") },
  shape: ({ predictions, targets, k }) => {
    withRank(k.shape, 0, "k");
    return scoresShape(predictions.shape, targets.shape, "predictions", "targets").slice(0, 1);
  },
  lower: ({ predictions, targets, k }) => isInTopK(predictions, targets, k.scalar.toIndex()),
});
