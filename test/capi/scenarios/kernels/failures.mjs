// A kernel's own failures reach the caller with their code and message.
export default async (c, log, h) => {
  const { s } = h;
  h.defineOp("Picky", { inputs: ["x: int32"], outputs: ["y: int32"], attrs: ["broken: bool = false"] });
  const failure = (code, message) => {
    const status = c.TF_NewStatus();
    c.TF_SetStatus(status, code, message);
    return status;
  };
  h.defineKernel("Picky", {
    create(construction) {
      const broken = [0];
      c.TF_OpKernelConstruction_GetAttrBool(construction, "broken", broken, c.TF_NewStatus());
      if (broken[0]) c.TF_OpKernelConstruction_Failure(construction, failure(c.TF_UNIMPLEMENTED, "cannot be built"));
      return null;
    },
    compute(kernel, ctx) {
      const x = h.kernelInput(ctx, 0),
        status = c.TF_NewStatus();
      if (h.values(x)[0] < 0) return c.TF_OpKernelContext_Failure(ctx, failure(c.TF_OUT_OF_RANGE, "below zero"));
      c.TF_GetInput(ctx, 1, [null], status);
      log("state, input 1", kernel, h.code(status));
      c.TF_SetOutput(ctx, 1, x, status);
      log("output 1", h.code(status));
      c.TF_SetOutput(ctx, 0, x, status);
      c.TF_DeleteTensor(x);
    },
  });
  await h.context();
  const ints = (v) => h.handle(v, c.TF_INT32);
  log(
    "in create",
    h.execute(h.op("Picky", [ints(1)], { broken: true })),
    c.TF_Message(s).includes("cannot be built"),
    h.code(),
  );
  log("in compute", h.execute(h.op("Picky", [ints(-1)])), c.TF_Message(s).includes("below zero"), h.code());
  log("afterwards", await h.result("Picky", [ints(1)]));
};
