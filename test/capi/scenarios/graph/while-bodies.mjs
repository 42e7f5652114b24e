// Loops of one variable whose bodies are out of the ordinary.
export default async (c, log, h) => {
  const { s } = h;
  // With Grappler on, libtensorflow loses the result of a body that adds a variable to itself.
  const [GRAPH_OPTIONS, REWRITE_OPTIONS, DISABLE_META_OPTIMIZER] = [10, 10, 19];
  const config = h.encode([[GRAPH_OPTIONS, [[REWRITE_OPTIONS, [[DISABLE_META_OPTIMIZER, 1]]]]]]);
  const options = c.TF_NewSessionOptions();
  c.TF_SetConfig(options, config, config.length, s);
  const loop = async (label, start, condition, step) => {
    const g = c.TF_NewGraph();
    const params = c.TF_NewWhile(g, [h.constant(g, "start", start)], 1, s);
    params.cond_output = condition(params.cond_graph, params.cond_inputs[0]);
    params.body_outputs[0] = step(params.body_graph, params.body_inputs[0]);
    params.name = "loop";
    const outputs = [null];
    c.TF_FinishWhile(params, s, outputs);
    if (h.failed()) return log(label, "refused", h.code());
    log(label, h.shape(g, outputs[0]), await h.fetch(await c.TF_NewSession(g, options, s), outputs));
  };
  const below = (limit) => (graph, x) => h.node(graph, "Less", "less", [x, h.constant(graph, "limit", limit)]);
  const next = (graph, x) => h.node(graph, "AddV2", "next", [x, h.constant(graph, "one", 1)]);
  await loop("counting", 0, below(3), next);
  await loop("doubling", 1, below(20), (graph, x) => h.node(graph, "AddV2", "twice", [x, x]));
  await loop("squaring", 2, below(20), (graph, x) => h.node(graph, "Square", "square", [x]));
  await loop("no rounds", 7, below(3), (_, x) => x);
  await loop("a constant condition", 7, (graph) => h.constant(graph, "no", 0, c.TF_BOOL), next);
  await loop("a condition of one element", [1], below(3), next);
  const short = (graph, x) =>
    below(5)(graph, h.node(graph, "Sum", "sum", [x, h.constant(graph, "axis", 0, c.TF_INT32)]));
  await loop("growing", [1], short, (graph, x) =>
    h.node(graph, "ConcatV2", "longer", [[x, x], h.constant(graph, "axis", 0, c.TF_INT32)]),
  );
};
