// Under an asynchronous executor, cancelling reaches a Recv that is waiting. Ops that need not wait take no notice.
export default async (c, log, h) => {
  const { s } = h;
  h.defineOp("Seven", { inputs: ["a: float", "b: float"], outputs: ["y: float"] });
  h.defineKernel("Seven", { compute: (_, ctx) => h.kernelOutput(ctx, 0, [], Float32Array.of(7)) });
  const manager = c.TFE_NewCancellationManager();
  const managed = (...args) => {
    const op = h.op(...args);
    c.TFE_OpSetCancellationManager(op, manager, s);
    return op;
  };
  const key = { tensor_name: "t", send_device: h.cpu(0), recv_device: h.cpu(0), send_device_incarnation: 1 };
  const receiving = { ...key, tensor_type: { type: c.TF_FLOAT } };
  await h.context({ async: true });
  const [waiting] = h.execute(managed("Recv", [], receiving));
  c.TFE_CancellationManagerStartCancel(manager);
  log("a Recv that was waiting", await h.read(waiting));

  await h.context();
  const x = h.handle(1);
  log("a built-in kernel", await h.outcome(managed("Neg", [x])));
  log("a custom kernel", await h.outcome(managed("Seven", [x, x])));
  h.run("Send", [x], key);
  log("a Recv that need not wait", await h.outcome(managed("Recv", [], receiving)));
  const reset = managed("Neg", [x]);
  c.TFE_ContextAddFunction(
    c.TFE_OpGetContext(reset, s),
    h.func("same", [c.TF_FLOAT], (_, a) => [a]),
    s,
  );
  c.TFE_OpReset(reset, "same", h.cpu(0), s);
  c.TFE_OpAddInput(reset, x, s);
  log("after a reset", await h.outcome(reset));
};
