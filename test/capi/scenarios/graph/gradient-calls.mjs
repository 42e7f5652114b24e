// Gradients of calls and variables, gradients of gradients, and gradients that are exported or made into a function.
export default async (c, log, h) => {
  const { s } = h;
  const F = c.TF_FLOAT;
  const slopeOf = (g, y, x) => {
    const slope = [null];
    c.TF_AddGradients(g, [y], 1, [x], 1, null, s, slope);
    return slope[0];
  };
  const cube = (g, x) => h.node(g, "Mul", "cube", [h.node(g, "Square", "square", [x]), x]);
  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x", [-1]);
  const total = h.node(g, "Sum", "total", [cube(g, x), h.constant(g, "axis", 0, c.TF_INT32)]);
  const slope = slopeOf(g, total, x);
  const feed = h.tensor([1, 2]);
  log("shapes", h.shape(g, slope));
  log("first", await h.fetch(await h.session(g), [slope], [[x, feed]]));

  const copy = c.TF_NewGraph();
  const definition = h.buffer(h.written((buffer) => c.TF_GraphToGraphDef(g, buffer, s)));
  c.TF_GraphImportGraphDef(copy, definition, c.TF_NewImportGraphDefOptions(), s);
  const [again, source] = [h.label(slope), "x"].map((name) => h.find(copy, name));
  log("imported", h.code(), await h.fetch(await h.session(copy), [again], [[source, feed]]));

  const ctx = await h.context();
  c.TFE_ContextAddFunction(
    ctx,
    h.func("slope", [F], (body, input) => [slopeOf(body, cube(body, input), input)]),
    s,
  );
  log("as a function", await h.result("slope", [h.handle([1, 2])]));

  const dtype = { dtype: { type: F } };
  const v = h.node(g, "VarHandleOp", "v", [], { ...dtype, shape: { shape: [2] }, shared_name: "v" });
  const read = h.node(g, "ReadVariableOp", "read", [v], dtype);
  const loss = h.node(g, "Square", "loss", [read]);
  const step = h.node(g, "ResourceApplyGradientDescent", "step", [
    v,
    h.constant(g, "rate", 0.25),
    slopeOf(g, loss, read),
  ]);
  const session = await h.session(g);
  log("a step too early", await h.fetch(session, [], [], [step]));
  await h.fetch(session, [], [], [h.node(g, "AssignVariableOp", "init", [v, h.constant(g, "start", [4, 8])], dtype)]);
  log("a step", await h.fetch(session, [], [], [step]), await h.fetch(session, [read]));
};
