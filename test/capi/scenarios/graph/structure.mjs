// Edges, consumers and control edges, read back from both ends.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    x = h.placeholder(g, "x", [4]),
    axis = h.constant(g, "axis", 0, c.TF_INT32);
  const split = h.node(g, "Split", "scope/split", [axis, x], { num_split: 2 }),
    right = { oper: split.oper, index: 1 };
  const gate = h.node(g, "NoOp", "gate"),
    sum = h.node(g, "AddN", "sum", [[split, right, right]], {}, [gate, x]);
  const name = (oper) => c.TF_OperationName(oper);
  log("names", h.names(g));
  log("lookup", c.TF_GraphOperationByName(g, "sum") === sum.oper, c.TF_GraphOperationByName(g, "nope"));
  for (const { oper } of [split, gate, sum])
    log(
      name(oper),
      c.TF_OperationOpType(oper),
      c.TF_OperationDevice(oper),
      c.TF_OperationNumInputs(oper),
      c.TF_OperationNumOutputs(oper),
    );
  log("types", c.TF_OperationInputType({ oper: split.oper, index: 0 }), c.TF_OperationOutputType(right));
  log(
    "list lengths",
    c.TF_OperationInputListLength(sum.oper, "inputs", s),
    c.TF_OperationOutputListLength(split.oper, "output", s),
    h.code(),
  );
  log("no such list", c.TF_OperationInputListLength(sum.oper, "nope", s), h.code());
  const inputs = h.fill(3),
    consumers = h.fill(4),
    controls = h.fill(2);
  c.TF_OperationAllInputs(sum.oper, inputs, 3);
  log("inputs", inputs.map(h.label), h.label(c.TF_OperationInput({ oper: sum.oper, index: 1 })));
  log(
    "consumers",
    c.TF_OperationOutputNumConsumers(right),
    c.TF_OperationOutputConsumers(right, consumers, 4),
    consumers.slice(0, 2).map(h.label).sort(),
  );
  log(
    "control inputs",
    c.TF_OperationNumControlInputs(sum.oper),
    c.TF_OperationGetControlInputs(sum.oper, controls, 2),
    controls.map(name).sort(),
  );
  log(
    "control outputs",
    c.TF_OperationNumControlOutputs(gate.oper),
    c.TF_OperationGetControlOutputs(gate.oper, controls, 2),
    name(controls[0]),
  );
  const def = h.written((b) => c.TF_OperationToNodeDef(sum.oper, b, s));
  log("NodeDef", h.texts(def, 1), h.texts(def, 2), h.texts(def, 3));
  c.TF_DeleteGraph(g);
};
