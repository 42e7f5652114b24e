// Type constraints and priority choose among kernels.
export default async (c, log, h) => {
  const { s } = h;
  h.defineOp("Which", { inputs: ["x: T"], outputs: ["y: int32"], attrs: ["T: type"] });
  const kernel = (answer, type, priority) =>
    h.defineKernel("Which", {
      compute: (_, ctx) => h.kernelOutput(ctx, 0, [], Int32Array.of(answer)),
      configure(builder) {
        c.TF_KernelBuilder_TypeConstraint(builder, "T", type, s);
        if (priority) c.TF_KernelBuilder_Priority(builder, priority);
      },
    });
  kernel(1, c.TF_FLOAT);
  kernel(2, c.TF_INT64, 5);
  kernel(3, c.TF_INT64, 1);
  log("registered", h.texts(h.taken(c.TF_GetRegisteredKernelsForOp("Which", s)), 1, 2));
  await h.context();
  for (const type of ["FLOAT", "INT64", "DOUBLE"]) log(type, await h.result("Which", [h.handle(0, c[`TF_${type}`])]));
};
