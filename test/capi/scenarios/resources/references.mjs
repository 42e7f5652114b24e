// Kernels on TensorFlow 1's reference variables, and temporary variables.
export default async (c, log, h) => {
  const copy = (_, source, target) => h.store(target, Float32Array.from(h.values(source)));
  const define = (name, inputs, outputs, compute) => {
    h.defineOp(name, { inputs, outputs, shapeFn: c.TF_ShapeInferenceContextSetUnknownShape });
    h.defineKernel(name, { compute: (_, ctx) => compute(ctx, c.TF_NewStatus()) });
  };
  const REFERENCE = ["ref: Ref(float)"];
  const scratch = { data: "scratch", len: 7 };
  define("Put", [...REFERENCE, "value: float"], ["out: Ref(float)"], (ctx, status) => {
    log("references", c.TF_IsRefInput(ctx, 0, status), c.TF_IsRefInput(ctx, 1, status));
    c.TF_AssignRefVariable(ctx, 0, 0, 1, true, true, copy, status);
  });
  define("Double", REFERENCE, ["out: Ref(float)"], (ctx, status) => {
    const tensor = [null];
    c.TF_GetInputTensorFromVariable(ctx, 0, false, false, false, copy, tensor, status);
    h.store(
      tensor[0],
      Float32Array.from(h.values(tensor[0]), (value) => 2 * value),
    );
    c.TF_DeleteTensor(tensor[0]);
    c.TF_OpKernelContext_ForwardRefInputToRefOutput(ctx, 0, 0);
  });
  define("Open", [], ["out: Ref(float)"], (ctx, status) => {
    const allocate = (_, tensor, dtype, _dims, rank, result) => {
      log("allocate", dtype, rank);
      c.TF_TensorBitcastFrom(h.tensor([3, 4]), dtype, tensor, [2], 1, result);
    };
    c.TF_TemporaryVariable(ctx, c.TF_FLOAT, [2], 1, scratch, allocate, status);
  });
  define("Shut", REFERENCE, ["value: float"], (ctx, status) => c.TF_DestroyTemporaryVariable(ctx, 0, scratch, status));

  const g = c.TF_NewGraph();
  const v = h.node(g, "VariableV2", "v", [], { dtype: { type: c.TF_FLOAT }, shape: { shape: [2] } });
  const x = h.placeholder(g, "x");
  const put = h.node(g, "Put", "put", [v, x]);
  const doubled = h.node(g, "Double", "doubled", [v]);
  const temporary = h.node(g, "Shut", "shut", [h.node(g, "Double", "again", [h.node(g, "Open", "open")])]);
  const session = await h.session(g);
  log("before any value", await h.fetch(session, [put], [[x, h.tensor([1, 2])]]));
  await h.fetch(session, [h.node(g, "Assign", "start", [v, x])], [[x, h.tensor([0, 0])]]);
  log("put", await h.fetch(session, [put], [[x, h.tensor([1, 2])]]));
  log("another shape", await h.fetch(session, [put], [[x, h.tensor([1])]]));
  log("doubled", await h.fetch(session, [doubled]), await h.fetch(session, [v]));
  for (const run of [1, 2]) log(`temporary ${run}`, await h.fetch(session, [temporary]));
  await h.context();
  log("eagerly", await h.result("Double", [h.handle(1)]));
};
