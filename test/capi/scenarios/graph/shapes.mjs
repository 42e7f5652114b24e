// Shape inference with unknown parts, and refining a shape by hand.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    ints = (name, v) => h.constant(g, name, v, c.TF_INT32);
  const x = h.placeholder(g, "x", [-1, 3]),
    any = h.placeholder(g, "any");
  const infer = (type, inputs, attrs) => log(type, h.shape(g, h.node(g, type, type, inputs, attrs)));
  infer("MatMul", [x, h.placeholder(g, "w", [3, 5])]);
  infer("AddV2", [x, h.placeholder(g, "column", [4, 1, 1])]);
  infer("Neg", [any]);
  infer("Sum", [x, ints("axis", 0)], { keep_dims: true });
  infer("Reshape", [any, ints("to", [2, -1, 4])]);
  infer("ConcatV2", [[x, x], ints("last", -1)]);
  infer("Shape", [x]);
  infer("Fill", [h.find(g, "Shape"), h.constant(g, "zero", 0)]);
  infer("Where", [h.placeholder(g, "mask", [2, 2], c.TF_BOOL)]);
  const refine = (dims) => {
    c.TF_GraphSetTensorShape(g, any, dims, dims ? dims.length : -1, s);
    log(`set ${dims}`, h.code(), h.shape(g, any));
  };
  for (const dims of [[-1, -1], [2, -1], [-1, 7], null, [3, 7], [2, 7, 1]]) refine(dims);
  c.TF_GraphGetTensorShape(g, any, h.fill(3, 0), 3, s);
  log("get with the wrong rank", h.code());
};
