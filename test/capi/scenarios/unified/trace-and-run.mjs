// The same op-building code traces a function and runs eagerly.
export default async (c, log, h) => {
  const { s } = h;
  const apply = (ctx, type, name, inputs, count = 1) => {
    const op = c.TF_NewAbstractOp(ctx),
      outputs = c.TF_NewOutputList();
    c.TF_AbstractOpSetOpType(op, type, s);
    if (name) c.TF_AbstractOpSetOpName(op, name, s);
    c.TF_OutputListSetNumOutputs(outputs, count, s);
    c.TF_ExecuteOperation(op, inputs.length, inputs, outputs, s);
    c.TF_DeleteAbstractOp(op);
    return outputs;
  };
  c.TF_SetTracingImplementation("graphdef", s);
  const tracing = c.TF_CreateFunction("twice", s),
    x = c.TF_AddFunctionParameter(tracing, c.TF_FLOAT, { num_dims: -1, dim_sizes: null }, s);
  log("a traced tensor has no value", c.TF_AbstractTensorGetEagerTensor(x, s), h.code());
  log("a tracing context is not eager", c.TF_ExecutionContextGetTFEContext(tracing, s), h.code());
  const f = c.TF_FinalizeFunction(tracing, apply(tracing, "AddV2", "sum", [x, x]), s);
  log("traced", h.code());
  const eager = await c.TF_NewEagerExecutionContext(c.TFE_NewContextOptions(), s);
  c.TF_ExecutionContextRegisterFunction(eager, f, s);
  log("registered", h.code(), c.TFE_ContextHasFunction(c.TF_ExecutionContextGetTFEContext(eager, s), "twice"));
  const input = c.TF_CreateAbstractTensorFromEagerTensor(h.handle([1, 2]), s);
  for (const type of ["Neg", "twice"]) {
    const outputs = apply(eager, type, null, [input]);
    log(
      type,
      h.code(),
      c.TF_OutputListNumOutputs(outputs),
      await h.read(c.TF_AbstractTensorGetEagerTensor(c.TF_OutputListGet(outputs, 0), s)),
    );
  }
  log(
    "an eager context takes no parameters",
    c.TF_AddFunctionParameter(eager, c.TF_FLOAT, { num_dims: -1, dim_sizes: null }, s),
    h.code(),
  );
};
