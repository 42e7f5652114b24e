// TF_NewWhile builds a loop from two small graphs.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    I = c.TF_INT32,
    n = h.placeholder(g, "n", [], I),
    one = h.constant(g, "one", 1, I);
  const params = c.TF_NewWhile(g, [n, one], 2, s),
    { cond_graph: cond, body_graph: body } = params;
  log(
    "params",
    h.code(),
    params.ninputs,
    params.cond_inputs.length,
    params.body_inputs.map((x) => c.TF_OperationOutputType(x)),
  );
  params.cond_output = h.node(cond, "Greater", "more", [params.cond_inputs[0], h.constant(cond, "zero", 0, I)]);
  params.body_outputs[0] = h.node(body, "Sub", "next", [params.body_inputs[0], h.constant(body, "one", 1, I)]);
  params.body_outputs[1] = h.node(body, "Mul", "product", params.body_inputs);
  params.name = "factorial";
  const outputs = h.fill(2);
  c.TF_FinishWhile(params, s, outputs);
  log(
    "finished",
    h.code(),
    outputs.map((o) => c.TF_OperationOutputType(o)),
  );
  const session = await h.session(g);
  for (const value of [0, 1, 5]) log(`${value}!`, await h.fetch(session, outputs, [[n, h.tensor(value, I)]]));

  const unfinished = c.TF_NewWhile(g, [n], 1, s);
  unfinished.name = "unfinished";
  c.TF_FinishWhile(unfinished, s, [null]);
  log("no condition", h.code());
  const before = h.names(g).length;
  c.TF_AbortWhile(c.TF_NewWhile(g, [n], 1, s));
  log("aborting adds nothing", h.names(g).length === before);
  c.TF_NewWhile(g, [], 0, s);
  log("no loop variables", h.code());
};
