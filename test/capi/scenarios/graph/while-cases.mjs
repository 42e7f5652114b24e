// A loop's nodes, nested loops, and what finishing one refuses.
export default async (c, log, h) => {
  const { s } = h;
  const loop = (graph, name, inputs, condition, step) => {
    const params = c.TF_NewWhile(graph, inputs, inputs.length, s);
    params.cond_output = condition(params.cond_graph, ...params.cond_inputs);
    for (const [position, result] of step(params.body_graph, ...params.body_inputs).entries())
      params.body_outputs[position] = result;
    params.name = name;
    const outputs = h.fill(inputs.length);
    c.TF_FinishWhile(params, s, outputs);
    return h.failed() ? h.code() : outputs;
  };
  const below = (limit) => (graph, i) => h.node(graph, "Less", "less", [i, h.constant(graph, "limit", limit)]);
  const next = (graph, i) => h.node(graph, "AddV2", "next", [i, h.constant(graph, "one", 1)]);
  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x", []);
  const [power] = loop(g, "loop", [x], below(20), (body, value) => [h.node(body, "AddV2", "twice", [value, value])]);
  log("nodes", h.names(g), h.label(power), c.TF_OperationOpType(power.oper));

  const nested = c.TF_NewGraph();
  const zero = h.constant(nested, "zero", 0);
  const counts = loop(nested, "outer", [zero, zero], below(3), (body, i, total) => {
    const inner = loop(body, "inner", [h.constant(body, "start", 0), total], below(4), (graph, j, sum) => [
      next(graph, j),
      h.node(graph, "AddV2", "sum", [sum, j]),
    ]);
    return [next(body, i), inner[1]];
  });
  log("nested", await h.fetch(await h.session(nested), counts));
  const [copy, options] = [c.TF_NewGraph(), c.TF_NewImportGraphDefOptions()];
  c.TF_ImportGraphDefOptionsSetPrefix(options, "copy");
  c.TF_GraphImportGraphDef(copy, h.buffer(h.written((b) => c.TF_GraphToGraphDef(nested, b, s))), options, s);
  log("imported", h.code(), await h.fetch(await h.session(copy), [h.find(copy, `copy/${h.label(counts[1])}`)]));

  const same = (_, value) => [value];
  log(
    "a condition that is no bool",
    loop(g, "a", [x], (_, value) => value, same),
  );
  log(
    "no body output",
    loop(g, "b", [x], below(1), () => []),
  );
  log("no name", loop(g, null, [x], below(1), same));
};
