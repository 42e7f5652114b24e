// Factories for ops that compute each element of their one output from the matching elements of their inputs.
import { map, type Scalar } from "../ir/index.ts";
import type {
  Arguments,
  AttrDeclarations,
  AttrValues,
  GradientContext,
  OpDefinition,
  OpEntry,
  TensorInfo,
} from "../table/index.ts";
import { broadcastShapes, type DType, isDType, mergeShapes, type PartialShape } from "../tensor/index.ts";
import { attr, defineOp } from "./define.ts";
import { conjugate, type Tensor, unbroadcast } from "./emit.ts";

type Each<Inputs, Item> = { readonly [Name in keyof Inputs]: Item };

export interface PointwiseEntry<
  Inputs extends Arguments,
  Outputs extends Arguments,
  Declarations extends AttrDeclarations,
> extends Pick<
    OpEntry<Inputs, Outputs, Declarations, never, Tensor>,
    "inputs" | "outputs" | "attrs" | "saves" | "check"
  > {
  /** The inputs must have one shape. Otherwise they broadcast. */
  readonly isSameShape?: true;
  /** Throws if the attrs do not suit one another. */
  checkAttrs?(attrs: AttrValues<Declarations>): void;
  formula(values: Each<Inputs, Scalar>, attrs: AttrValues<Declarations>): Scalar;
  /** Each gradient has the output's shape, and is summed to its input's afterwards. */
  readonly gradient?:
    | ((
        upstream: Tensor,
        context: GradientContext<Inputs, Outputs, AttrValues<Declarations>, Tensor>,
      ) => Partial<Each<Inputs, () => Tensor>>)
    | null;
}

/** The shape that all `inputs` broadcast to, or that they all have. */
export function commonShape(inputs: Readonly<Record<string, TensorInfo>>, isSameShape = false): PartialShape {
  const names = Object.keys(inputs).join(" and ");
  const shapes = Object.values(inputs).map(({ shape }) => shape);
  return shapes.reduce((a, b) => (isSameShape ? mergeShapes(a, b, names) : broadcastShapes(a, b, names)));
}

export const broadcastShape = (inputs: Readonly<Record<string, TensorInfo>>): PartialShape => commonShape(inputs);

function mapValues<From, To>(record: Readonly<Record<string, From>>, transform: (value: From, name: string) => To) {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, transform(value, name)]));
}

export function pointwise<
  const Inputs extends Arguments,
  const Outputs extends Arguments,
  const Declarations extends AttrDeclarations = Record<never, never>,
>(name: string, entry: PointwiseEntry<Inputs, Outputs, Declarations>): OpDefinition<Inputs, Outputs, Declarations> {
  const { formula, gradient, isSameShape, checkAttrs, ...signature } = entry as PointwiseEntry<
    Arguments,
    Arguments,
    AttrDeclarations
  >;
  const names = Object.keys(entry.inputs);
  const [outputType] = Object.values(entry.outputs);
  const broadcasts = names.length > 1 && !isSameShape;
  function checkedShape(inputs: Readonly<Record<string, TensorInfo>>, attrs: AttrValues<AttrDeclarations>) {
    checkAttrs?.(attrs);
    return commonShape(inputs, isSameShape);
  }
  const definition = defineOp(name, {
    ...signature,
    shape: checkAttrs || isSameShape ? checkedShape : broadcastShape,
    lower(inputs, attrs) {
      const dtype = isDType(outputType) ? outputType : (attrs[outputType] as DType);
      const operands = names.map((input) => inputs[input]);
      const element = (...values: Scalar[]) =>
        formula(
          mapValues(inputs, (_, input) => values[names.indexOf(input)]),
          attrs,
        );
      return map(dtype, operands, element);
    },
    gradient:
      gradient &&
      ((upstream, context) => {
        const rules = gradient(upstream, context) as Each<Arguments, () => Tensor>;
        return broadcasts ? mapValues(rules, (rule, input) => () => unbroadcast(rule(), context.inputs[input])) : rules;
      }),
  });
  return definition as OpDefinition<Inputs, Outputs, Declarations>;
}

/** The gradient of a unary op, from at most one saved tensor. */
export interface Derivative {
  readonly saves: readonly ("x" | "y")[];
  rule(upstream: Tensor, x: Tensor, y: Tensor): Tensor;
}

type Rule = (upstream: Tensor, saved: Tensor) => Tensor;

// A complex gradient is the upstream times the derivative's conjugate, which is the derivative at the conjugate.
export const fromInput = (rule: Rule): Derivative => ({ saves: ["x"], rule: (dy, x) => rule(dy, conjugate(x)) });
export const fromOutput = (rule: Rule): Derivative => ({ saves: ["y"], rule: (dy, _, y) => rule(dy, conjugate(y)) });

/** `y = formula(x)`. */
export function unary(
  name: string,
  dtypes: readonly DType[],
  formula: (x: Scalar) => Scalar,
  derivative?: Derivative | null,
) {
  return pointwise(name, {
    inputs: { x: "T" },
    outputs: { y: "T" },
    attrs: { T: attr.type(dtypes) },
    formula: ({ x }) => formula(x),
    gradient: derivative && ((dy, { inputs, output }) => ({ x: () => derivative.rule(dy, inputs.x, output) })),
    saves: derivative?.saves ?? [],
  });
}

type BinaryEntry = PointwiseEntry<{ x: "T"; y: "T" }, { z: "T" }, { T: ReturnType<typeof attr.type<undefined>> }>;

/** What sets a binary op apart. Unless `saves` says otherwise, `gradient` may read `x` and `y` but not `z`. */
export interface BinaryRules extends Pick<BinaryEntry, "saves" | "check"> {
  readonly gradient?:
    | ((upstream: Tensor, x: Tensor, y: Tensor, z: Tensor) => { x?: () => Tensor; y?: () => Tensor })
    | null;
}

/** `z = formula(x, y)`, with broadcasting. */
export function binary(
  name: string,
  dtypes: readonly DType[],
  formula: (x: Scalar, y: Scalar, dtype: DType) => Scalar,
  { gradient, saves = gradient ? ["x", "y"] : [], check }: BinaryRules = { gradient: null },
) {
  return pointwise(name, {
    inputs: { x: "T", y: "T" },
    outputs: { z: "T" },
    attrs: { T: attr.type(dtypes) },
    formula: ({ x, y }, { T }) => formula(x, y, T),
    gradient: gradient && ((dz, { inputs: { x, y }, output }) => gradient(dz, x, y, output)),
    saves,
    check,
  });
}
