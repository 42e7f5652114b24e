import { type Coordinate, generate, type LazyTensor, Scalar } from "../../ir/index.ts";
import { NUMBER_TYPES, type Shape } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { conjugate, invoke, onesLike, type Tensor, unbroadcast, zerosShapedLike } from "../emit.ts";
import { contract, contractUntiled } from "./contract.ts";
import {
  bindEquation,
  distinctLabels,
  ELLIPSIS,
  type Equation,
  formatEquation,
  freshLabels,
  parseEquation,
} from "./equation.ts";

/** A tensor with a label for each dimension. */
interface Labelled {
  readonly tensor: LazyTensor;
  readonly labels: string;
}

type Sizes = ReadonlyMap<string, number>;

function shapeFor(labels: string, sizes: Sizes): Shape {
  return Array.from(labels, (label) => sizes.get(label) as number);
}

/** Where an operand is read when `bound` labels have `coordinates`. A dimension of 1 may be broadcast. */
function positionIn({ tensor, labels }: Labelled, bound: string, coordinates: Scalar[]): Coordinate[] {
  return tensor.shape.map((extent, axis) => (extent === 1 ? 0 : coordinates[bound.indexOf(labels[axis])]));
}

/** The product of the operands, summed over every label that is not in `kept`. */
function sumProduct(operands: readonly Labelled[], kept: string, sizes: Sizes): LazyTensor {
  const summed = distinctLabels(operands.map(({ labels }) => labels).join(""), (label) => !kept.includes(label));
  const [shape, extents] = [shapeFor(kept, sizes), shapeFor(summed, sizes)];
  const tensors = operands.map(({ tensor }) => tensor);
  const positions = (at: Scalar[], along: Scalar[]) =>
    operands.map((operand) => positionIn(operand, kept + summed, [...at, ...along]));
  const hasReuse = [...kept].some((label) => operands.some(({ labels }) => !labels.includes(label)));
  return (hasReuse ? contract : contractUntiled)(shape, extents, tensors, positions);
}

/** Sums away the labels that are not `needed` before the product, where each would multiply its cost. */
function sumLoneLabels(operand: Labelled, needed: string, sizes: Sizes): Labelled {
  if ([...operand.labels].every((label) => needed.includes(label))) return operand;
  const labels = distinctLabels(operand.labels, (label) => needed.includes(label));
  return { tensor: sumProduct([operand], labels, sizes), labels };
}

/** A label that the result repeats is a diagonal, with zeros around it. */
function inflate({ tensor, labels }: Labelled, result: string, shape: Shape): LazyTensor {
  if (labels === result) return tensor;
  return generate(shape, tensor.dtype, (at) => {
    const agreements = at.map((coordinate, axis) => coordinate.equal(at[result.indexOf(result[axis])]));
    const isOnDiagonal = agreements.reduce((all, one) => all.and(one), Scalar.of("bool", 1));
    return tensor.at(positionIn({ tensor, labels }, result, at), isOnDiagonal);
  });
}

function einsum(inputs: Tensor[], operands: string[], result: string): Tensor {
  return invoke("Einsum", { inputs, equation: formatEquation({ operands, result }) });
}

/** Removes the ellipses where that lets the gradient of operand `wanted` sum over the batch in its contraction. */
function spellOutBatch(equation: Equation, wanted: number, dy: Tensor): Equation {
  const { operands, result } = equation;
  const spell = (labels: string): Equation => ({
    operands: operands.map((subscripts) => subscripts.replace(ELLIPSIS, labels)),
    result: result.replace(ELLIPSIS, labels),
  });
  if (!result.includes(ELLIPSIS)) return spell("");
  if (operands[wanted].includes(ELLIPSIS) || dy.partialShape === null) return equation;
  return spell(freshLabels(dy.partialShape.length - result.length + 1, operands.join("")));
}

function operandGradient(dy: Tensor, inputs: readonly Tensor[], equation: Equation, wanted: number): Tensor {
  const { operands, result } = spellOutBatch(equation, wanted, dy);
  const [x, own] = [inputs[wanted], operands[wanted]];
  const sources = [result, ...operands.toSpliced(wanted, 1)];
  const batch = result.includes(ELLIPSIS) ? ELLIPSIS : "";
  const named = distinctLabels(own, (label) => label !== ELLIPSIS);
  const reached = batch + distinctLabels(named, (label) => sources.join("").includes(label));
  const partial = einsum([dy, ...inputs.toSpliced(wanted, 1).map(conjugate)], sources, reached);
  if (reached === own || reached === batch + own) return unbroadcast(partial, x);
  // Ones shaped like the operand bring back the labels that it alone had, and say which dimensions were broadcast.
  const ones = onesLike(zerosShapedLike(x));
  const ordered = (own.includes(ELLIPSIS) ? ELLIPSIS : "") + named;
  const spread = einsum([partial, ones], [reached, own], batch + named);
  return einsum([unbroadcast(spread, einsum([ones], [own], ordered))], [ordered], own);
}

export const Einsum = defineOp("Einsum", {
  inputs: { inputs: "N*T" },
  outputs: { output: "T" },
  attrs: { equation: attr.string(), N: attr.int(undefined, 1), T: attr.type(NUMBER_TYPES) },
  shape: ({ inputs }, { equation }) => {
    const parsed = parseEquation(equation, inputs.length);
    const shapes = inputs.map(({ shape }) => shape).filter((shape) => shape !== null);
    if (shapes.length < inputs.length) return null;
    const { result, sizes } = bindEquation(parsed, shapes);
    return shapeFor(result, sizes);
  },
  lower: ({ inputs }, { equation, T }, shape) => {
    const shapes = inputs.map((input) => input.shape);
    const { operands, result, sizes } = bindEquation(parseEquation(equation, inputs.length), shapes);
    const factors = inputs.map((tensor, operand) =>
      sumLoneLabels({ tensor, labels: operands[operand] }, result + operands.toSpliced(operand, 1).join(""), sizes),
    );
    const labels = distinctLabels(result);
    return inflate({ tensor: sumProduct(factors, labels, sizes), labels }, result, shape).cast(T);
  },
  gradient: (dy, { inputs: { inputs }, attrs }) => ({
    inputs: () =>
      inputs.map((_, wanted) => operandGradient(dy, inputs, parseEquation(attrs.equation, inputs.length), wanted)),
  }),
  saves: ["inputs"],
});
