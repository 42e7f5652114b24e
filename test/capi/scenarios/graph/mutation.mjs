// Editing nodes after they are finished.
export default async (c, log, h) => {
  const { s } = h;
  const g = c.TF_NewGraph(),
    a = h.constant(g, "a", [[1, 2]]),
    b = h.constant(g, "b", [[3, 5]]);
  const y = h.node(g, "MatMul", "y", [a, a], { transpose_b: true }),
    gate = h.node(g, "NoOp", "gate");
  const update = (label, from, index) => {
    c.TF_UpdateEdge(g, from, { oper: y.oper, index }, s);
    log(label, h.code());
  };
  update("reroute", b, 1);
  log(
    "input 1",
    h.label(c.TF_OperationInput({ oper: y.oper, index: 1 })),
    c.TF_OperationOutputNumConsumers(a),
    c.TF_OperationOutputNumConsumers(b),
  );
  update("no such input", b, 5);
  update("another shape", h.constant(g, "long", [[1, 2, 3]]), 0);
  c.TF_AddOperationControlInput(g, y.oper, gate.oper);
  log("control input added", c.TF_OperationNumControlInputs(y.oper));
  c.TF_RemoveAllControlInputs(g, y.oper);
  log("and removed", c.TF_OperationNumControlInputs(y.oper), c.TF_OperationNumControlOutputs(gate.oper));
  c.TF_SetRequestedDevice(g, y.oper, "/device:CPU:0");
  log("device", c.TF_OperationDevice(y.oper));
  const leaky = h.node(g, "LeakyRelu", "leaky", [h.node(g, "Neg", "neg", [y])]);
  c.TF_SetAttr(g, leaky.oper, "alpha", h.buffer(Uint8Array.of(0x25, 0, 0, 0, 0x3f)), s); // AttrValue { f: 0.5 }
  log("run", h.code(), await h.fetch(await h.session(g), [y, leaky]));
};
