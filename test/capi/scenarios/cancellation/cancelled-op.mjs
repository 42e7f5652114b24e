// Functions and waiting ops fail under a manager that is already cancelled.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    manager = c.TFE_NewCancellationManager(),
    x = h.handle([1, 2]);
  c.TFE_ContextAddFunction(
    ctx,
    h.func("twice", [c.TF_FLOAT], (g, a) => [h.node(g, "AddV2", "sum", [a, a])]),
    s,
  );
  const under = (...args) => {
    const op = h.op(...args);
    c.TFE_OpSetCancellationManager(op, manager, s);
    return h.outcome(op);
  };
  log("before", await under("twice", [x]));
  c.TFE_CancellationManagerStartCancel(manager);
  log("a function", await under("twice", [x]));
  const key = { tensor_name: "never sent", send_device: h.cpu(0), recv_device: h.cpu(0), send_device_incarnation: 1 };
  log("a Recv that would wait", await under("Recv", [], { ...key, tensor_type: { type: c.TF_FLOAT } }));
  log("without the manager", await h.result("twice", [x]));
  c.TFE_DeleteCancellationManager(manager);
};
