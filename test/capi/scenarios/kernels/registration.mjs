// Labels, kernels from a KernelDef, asynchronous kernels, and kernels for ops that are built in.
export default async (c, log, h) => {
  const { s } = h;
  const answer = (value) => (_, ctx) => h.kernelOutput(ctx, 0, [], Float32Array.of(value));
  for (const name of ["Pick", "Twice", "Described", "Later", "Elsewhere"])
    h.defineOp(name, { inputs: ["x: T"], outputs: ["y: float"], attrs: ["T: type"] });
  h.defineKernel("Pick", { compute: answer(1) });
  h.defineKernel("Pick", {
    compute: answer(2),
    configure(builder) {
      c.TF_KernelBuilder_Label(builder, "special");
      c.TF_KernelBuilder_Priority(builder, 3);
      c.TF_KernelBuilder_HostMemory(builder, "x");
      c.TF_KernelBuilder_TypeConstraint(builder, "T", c.TF_FLOAT, s);
      c.TF_KernelBuilder_TypeConstraint(builder, "T", c.TF_QINT8 + 100, s);
      log("not a dtype", h.code());
    },
  });
  for (const value of [1, 2]) h.defineKernel("Twice", { compute: answer(value) });
  c.TF_RegisterKernelBuilder("k", c.TF_NewKernelBuilder("Elsewhere", "ABACUS", null, answer(1), null), s);
  c.TF_DeleteKernelBuilder(c.TF_NewKernelBuilder("Elsewhere", "CPU", null, answer(1), null));
  const kernelDef = h.encode([
    [1, "Described"],
    [2, "CPU"],
    [6, 4],
  ]);
  c.TF_RegisterKernelBuilderWithKernelDef(
    h.text(kernelDef),
    "k",
    c.TF_NewKernelBuilder("Ignored", "GPU", null, answer(3), null),
    s,
  );
  log("from a KernelDef", h.code());
  c.TF_RegisterKernelBuilderWithKernelDef(
    "\x0a\x7f",
    "k",
    c.TF_NewKernelBuilder("Pick", "CPU", null, answer(3), null),
    s,
  );
  log("from a broken one", h.code());
  const later = (_, ctx, done) => {
    answer(4)(null, ctx);
    c.TF_RunAsyncOpKernelDoneCallback(done);
  };
  c.TF_RegisterKernelBuilder("k", c.TF_NewAsyncKernelBuilder("Later", "CPU", null, later, null), s);
  h.defineKernel("Neg", {
    compute: answer(42),
    configure(builder) {
      c.TF_KernelBuilder_TypeConstraint(builder, "T", c.TF_FLOAT, s);
      c.TF_KernelBuilder_Priority(builder, 1);
    },
  });

  const listed = h.pick(h.taken(c.TF_GetAllRegisteredKernels(s)), 1);
  const named = (name) => listed.filter((kernel) => h.texts(kernel, 1)[0] === name);
  const special = named("Pick").find((kernel) => h.texts(kernel, 5).length > 0);
  log(
    "listed",
    ["Pick", "Described", "Ignored", "Elsewhere"].map((name) => named(name).length),
    named("MatMul").length > 0,
  );
  log(
    "KernelDef",
    h.texts(special, 3, 1),
    h.pick(special, 3, 2, 1, 6),
    h.texts(special, 4),
    h.texts(special, 5),
    h.pick(special, 6),
  );

  await h.context();
  const x = h.handle(1);
  for (const name of ["Pick", "Twice", "Described", "Later", "Elsewhere", "Neg"]) log(name, await h.result(name, [x]));
  for (const _kernel of ["special", "absent"]) log(_kernel, await h.result("Pick", [x], { _kernel }));
  log("Neg of another dtype", await h.result("Neg", [h.handle(1, c.TF_DOUBLE)]));
};
