// The op table uses the names of Python's `tf.raw_ops`. For a few inputs and one attr, TensorFlow's OpDefs, and so its
// graphs and its C API, have others. The names of outputs never differ.

const REDUCTION = { axis: "reduction_indices" };
const SPLIT = { axis: "split_dim" };

const OP_DEF_NAMES: Readonly<Record<string, Readonly<Record<string, string>> | undefined>> = {
  All: REDUCTION,
  Any: REDUCTION,
  EuclideanNorm: REDUCTION,
  ExpandDims: { axis: "dim" },
  Max: REDUCTION,
  Mean: REDUCTION,
  Min: REDUCTION,
  Prod: REDUCTION,
  Select: { x: "t", y: "e" },
  Split: SPLIT,
  SplitV: SPLIT,
  Squeeze: { axis: "squeeze_dims" },
  Sum: REDUCTION,
  Where: { condition: "input" },
};

/** The OpDef's name for the input or attr that the table calls `name`. */
export function opDefName(op: string, name: string): string {
  const names = OP_DEF_NAMES[op];
  return names !== undefined && Object.hasOwn(names, name) ? names[name] : name;
}

/** The table's name for the input or attr that the OpDef calls `name`. */
export function tableName(op: string, name: string): string {
  const names = OP_DEF_NAMES[op];
  for (const known in names) if (names[known] === name) return known;
  return name;
}
