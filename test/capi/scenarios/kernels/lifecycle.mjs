// A kernel is created once for each set of attributes, and deleted with its context.
export default async (c, log, h) => {
  h.defineOp("Scale", { inputs: ["x: float"], outputs: ["y: float"], attrs: ["by: float = 2"] });
  const deleted = [];
  h.defineKernel("Scale", {
    create(construction) {
      const status = c.TF_NewStatus(),
        by = [0];
      c.TF_OpKernelConstruction_GetAttrFloat(construction, "by", by, status);
      log("create", by, h.code(status));
      return { by: by[0], calls: 0 };
    },
    compute(kernel, ctx) {
      const x = h.kernelInput(ctx, 0);
      log("compute", ++kernel.calls, c.TF_NumInputs(ctx), c.TF_NumOutputs(ctx), c.TF_InputDatatype(ctx, 0), h.show(x));
      h.kernelOutput(
        ctx,
        0,
        h.dimsOf(x),
        Float32Array.from(h.values(x), (v) => v * kernel.by),
      );
      c.TF_DeleteTensor(x);
    },
    destroy: (kernel) => deleted.push(kernel.by),
  });
  const ctx = await h.context(),
    x = h.handle([1, 2]);
  log("default", await h.result("Scale", [x]));
  log("another shape", await h.result("Scale", [h.handle([[3]])]));
  log("by 10", await h.result("Scale", [x], { by: { float: 10 } }));
  log("deleted so far", deleted);
  c.TFE_DeleteTensorHandle(x);
  c.TFE_DeleteContext(ctx);
  log(
    "deleted",
    deleted.sort((a, b) => a - b),
  );
};
