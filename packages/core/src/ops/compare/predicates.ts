import { fill, isFiniteNumber, isInf, map, type Scalar } from "../../ir/index.ts";
import { FLOAT_TYPES, isKnown, REAL_TYPES, type Shape } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { commonShape, pointwise } from "../pointwise.ts";

function classification(name: string, test: (x: Scalar) => Scalar) {
  return pointwise(name, {
    inputs: { x: "T" },
    outputs: { y: "bool" },
    attrs: { T: attr.type(FLOAT_TYPES) },
    formula: ({ x }) => test(x),
    gradient: null,
  });
}

export const IsNan = classification("IsNan", (x) => x.isNaN());
export const IsInf = classification("IsInf", isInf);
export const IsFinite = classification("IsFinite", isFiniteNumber);

function ordering(name: string, operator: "less" | "lessEqual" | "greater" | "greaterEqual") {
  return pointwise(name, {
    inputs: { x: "T", y: "T" },
    outputs: { z: "bool" },
    attrs: { T: attr.type(REAL_TYPES) },
    formula: ({ x, y }) => x[operator](y),
    gradient: null,
  });
}

export const Less = ordering("Less", "less");
export const LessEqual = ordering("LessEqual", "lessEqual");
export const Greater = ordering("Greater", "greater");
export const GreaterEqual = ordering("GreaterEqual", "greaterEqual");

function canBroadcast(a: Shape, b: Shape): boolean {
  return a.every((size, axis) => size === 1 || [1, size].includes(b[axis - a.length + b.length] ?? 1));
}

/** Without `incompatible_shape_error`, shapes that do not broadcast give one answer: the tensors differ. */
function equality(name: string, operator: "equal" | "notEqual") {
  return defineOp(name, {
    inputs: { x: "T", y: "T" },
    outputs: { z: "bool" },
    attrs: { T: attr.type(), incompatible_shape_error: attr.bool(true) },
    shape({ x, y }, attrs) {
      if (attrs.incompatible_shape_error) return commonShape({ x, y });
      if (!isKnown(x.shape) || !isKnown(y.shape)) return null;
      return canBroadcast(x.shape as Shape, y.shape as Shape) ? commonShape({ x, y }) : [];
    },
    lower({ x, y }) {
      if (!canBroadcast(x.shape, y.shape)) return fill([], "bool", Number(operator === "notEqual"));
      return map("bool", [x, y], (a, b) => a[operator](b));
    },
    gradient: null,
  });
}

export const Equal = equality("Equal", "equal");
export const NotEqual = equality("NotEqual", "notEqual");

function connective(name: string, operator: "and" | "or") {
  return pointwise(name, {
    inputs: { x: "bool", y: "bool" },
    outputs: { z: "bool" },
    formula: ({ x, y }) => x[operator](y),
    gradient: null,
  });
}

export const LogicalAnd = connective("LogicalAnd", "and");
export const LogicalOr = connective("LogicalOr", "or");

export const LogicalNot = pointwise("LogicalNot", {
  inputs: { x: "bool" },
  outputs: { y: "bool" },
  formula: ({ x }) => x.not(),
  gradient: null,
});
