// Values that follow from constants and known shapes.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph();
  const ints = (name, value) => h.constant(g, name, value, c.TF_INT32);
  const evaluate = (label, output) => {
    const result = [null];
    log(label, c.TF_TryEvaluateConstant(g, output, result, s), h.code(), h.show(result[0]));
  };
  const [k, x, part] = [h.constant(g, "k", [1, 2]), h.placeholder(g, "x", [4, 6]), h.placeholder(g, "part", [-1, 6])];
  evaluate("a constant", k);
  evaluate("arithmetic", h.node(g, "Mul", "mul", [k, h.node(g, "Neg", "neg", [k])]));
  evaluate("a placeholder", x);
  evaluate("after a placeholder", h.node(g, "Neg", "after", [x]));
  const shape = h.node(g, "Shape", "shape", [x]);
  evaluate("a known shape", shape);
  evaluate("a partial shape", h.node(g, "Shape", "partial", [part]));
  evaluate("a rank", h.node(g, "Rank", "rank", [part]));
  evaluate("random", h.node(g, "RandomUniform", "random", [shape], { dtype: { type: c.TF_FLOAT } }));
  const halves = h.node(g, "FloorDiv", "halves", [shape, ints("two", 2)]);
  evaluate("from a shape", halves);
  log("a computed shape", h.shape(g, h.node(g, "Fill", "fill", [halves, h.constant(g, "zero", 0)])));
  log("a computed axis", h.shape(g, h.node(g, "Sum", "sum", [x, h.node(g, "Neg", "last", [ints("one", 1)])])));
  log("no such output", c.TF_GraphGetTensorNumDims(g, k, s), h.code());
};
