// A graph's function library, and a node that calls into it.
export default async (c, log, h) => {
  const { s } = h;
  const make = (name, type) => h.func(name, [c.TF_FLOAT], (g, x) => [h.node(g, type, "y", [x])]);
  const g = c.TF_NewGraph();
  const copy = (f) => {
    c.TF_GraphCopyFunction(g, f, null, s);
    return [h.code(), c.TF_GraphNumFunctions(g)];
  };
  const x = h.constant(g, "x", [1, -2]);
  log("not there yet", h.node(g, "flip", "early", [x]), h.code());
  log("copy", copy(make("flip", "Neg")));
  log("the same again", copy(make("flip", "Neg")));
  log("another body", copy(make("flip", "Abs")));
  log("an op's name", copy(make("Square", "Abs")));
  log("a second function", copy(make("size", "Abs")));
  const functions = h.fill(3),
    count = c.TF_GraphGetFunctions(g, functions, 3, s);
  log(
    "listed",
    functions
      .slice(0, count)
      .map((f) => c.TF_FunctionName(f))
      .sort(),
  );
  const call = h.node(g, "flip", "call", [x]);
  log(
    "call",
    c.TF_OperationOpType(call.oper),
    c.TF_OperationOutputType(call),
    await h.fetch(await h.session(g), [call]),
  );
  c.TF_GraphRemoveFunction(g, "size", s);
  log("remove", h.code(), c.TF_GraphNumFunctions(g));
  const other = c.TF_NewGraph();
  c.TF_GraphImportGraphDef(
    other,
    h.buffer(h.written((b) => c.TF_GraphToGraphDef(g, b, s))),
    c.TF_NewImportGraphDefOptions(),
    s,
  );
  log(
    "travels in the GraphDef",
    c.TF_GraphNumFunctions(other),
    await h.fetch(await h.session(other), [h.find(other, "call")]),
  );
};
