// A custom kernel reads a variable through TF_VariableInfo.
export default async (c, log, h) => {
  h.defineOp("PeekVariable", { inputs: ["v: resource"], outputs: ["total: float"], stateful: true });
  h.defineKernel("PeekVariable", {
    compute(_, ctx) {
      const status = c.TF_NewStatus(),
        info = c.TF_CreateVariableInfoFromContext(ctx, 0, status);
      log("info", h.code(status), c.TF_GetDevice(ctx) !== null);
      c.TF_LockVariableInfos([info], 1, status);
      const value = c.TF_GetTensorFromVariableInfo(info, status);
      log("value", h.code(status), h.show(value));
      h.kernelOutput(ctx, 0, [], Float32Array.of(h.values(value).reduce((a, b) => a + b)));
      c.TF_DeleteTensor(value);
      c.TF_DeleteVariableInfo(info);
    },
  });
  await h.context();
  const v = h.variable("v", c.TF_FLOAT, [3]);
  h.run("AssignVariableOp", [v, h.handle([1, 2, 3])]);
  log("total", await h.result("PeekVariable", [v]));
  h.run("AssignAddVariableOp", [v, h.handle([1, 1, 1])]);
  log("deleting the info released the lock", await h.result("PeekVariable", [v]));
};
