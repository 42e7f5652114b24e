// The equations of Einstein summation. Subscripts are strings with one character for each label.
import { broadcastShapes, ensure, formatShape, mergeDimensions, type Shape, UNKNOWN } from "../../tensor/index.ts";

/** In parsed subscripts, an ellipsis is this one character. */
export const ELLIPSIS = "…";

const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** The labels of broadcast dimensions come from Unicode's private use area, clear of an equation's own. */
const FIRST_BROADCAST_LABEL = 0xe000;

export interface Equation {
  readonly operands: readonly string[];
  readonly result: string;
}

export function parseEquation(equation: string, operandCount: number): Equation {
  const complaint = (rule: string) => () => `equation is "${equation}", but must ${rule}`;
  const sides = equation.replaceAll("...", ELLIPSIS).split("->");
  ensure(sides.length === 2, complaint('have exactly one "->"'));
  const [operands, result] = [sides[0].split(","), sides[1]];
  ensure(operands.length === operandCount, complaint(`have subscripts for ${operandCount} inputs`));
  ensure(operandCount <= 2, complaint("have one or two inputs"));
  const isWellFormed = (subscripts: string) => !subscripts.includes(".") && subscripts.split(ELLIPSIS).length <= 2;
  ensure([...operands, result].every(isWellFormed), complaint("have dots only in one ellipsis for each tensor"));
  const isBound = (label: string) => label === ELLIPSIS || operands.some((operand) => operand.includes(label));
  ensure([...result].every(isBound), complaint("use only its inputs' labels in its result"));
  return { operands, result };
}

export function formatEquation({ operands, result }: Equation): string {
  return `${operands.join(",")}->${result}`.replaceAll(ELLIPSIS, "...");
}

/** `count` letters that are not in `taken`. */
export function freshLabels(count: number, taken: string): string {
  return distinctLabels(LETTERS, (label) => !taken.includes(label)).slice(0, count);
}

/** The labels that pass `isKept`, each once, in order. */
export function distinctLabels(subscripts: string, isKept: (label: string) => boolean = () => true): string {
  return [...new Set(subscripts)].filter(isKept).join("");
}

/** The equation with a label for each dimension that an ellipsis covers, and the size of every label. */
export function bindEquation(equation: Equation, shapes: readonly Shape[]): Equation & { sizes: Map<string, number> } {
  const covered = equation.operands.map((subscripts, operand) => {
    const [shape, start] = [shapes[operand], subscripts.indexOf(ELLIPSIS)];
    const spare = shape.length - subscripts.replace(ELLIPSIS, "").length;
    ensure(
      start < 0 ? spare === 0 : spare >= 0,
      () => `input ${operand} has shape ${formatShape(shape)}, which does not fit "${formatEquation(equation)}"`,
    );
    return shape.slice(start, start + spare);
  });
  const batch = broadcastShapes(covered[0], covered[1] ?? [], "the dimensions that the ellipses cover");
  ensure(
    batch.length === 0 || equation.result.includes(ELLIPSIS),
    () => `equation is "${formatEquation(equation)}", but must have an ellipsis in its result`,
  );
  const batchLabels = String.fromCharCode(...batch.map((_, axis) => FIRST_BROADCAST_LABEL + axis));
  const sizes = new Map(batch.map((size, axis) => [batchLabels[axis], size]));
  const operands = equation.operands.map((subscripts, operand) => {
    const labels = subscripts.replace(ELLIPSIS, batchLabels.slice(batch.length - covered[operand].length));
    for (const [axis, size] of shapes[operand].entries()) {
      const label = labels[axis];
      if (batchLabels.includes(label)) continue;
      sizes.set(label, mergeDimensions(sizes.get(label) ?? UNKNOWN, size, `the dimensions labelled ${label}`));
    }
    return labels;
  });
  return { operands, result: equation.result.replace(ELLIPSIS, batchLabels), sizes };
}
